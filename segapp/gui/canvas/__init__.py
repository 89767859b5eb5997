"""The image on show, and the choice of how to look at it."""
