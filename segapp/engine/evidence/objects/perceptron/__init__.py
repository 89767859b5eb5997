"""The object model of format 1: small perceptrons that look at rings of samples."""
