"""Finding objects: their signal, size, foreground and the links that hold each together."""
