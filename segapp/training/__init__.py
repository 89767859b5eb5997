"""Fitting the shipped networks. This is the only user of PyTorch, which is an extra."""
