"""Objects by a small convolutional network, which gives the graph its features."""
