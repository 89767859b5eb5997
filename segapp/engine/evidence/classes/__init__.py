"""Evidence for classes: like material, wherever it lies."""
