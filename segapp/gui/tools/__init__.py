"""The tools that work on the image."""
