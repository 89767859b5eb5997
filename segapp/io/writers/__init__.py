"""One module per format of mask, each with `write(path, mask)`."""
