"""Runs over many files: finding them, the results folder and its ledger, and workers."""
