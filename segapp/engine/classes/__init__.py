"""Finding classes: like material, wherever it lies."""
