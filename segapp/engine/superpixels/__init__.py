"""Step 3: SLIC superpixels, which are the nodes of the graph, and the borders between them."""
