"""Step 5: the spectrum of the Laplacian, and the clusters and cuts that follow from it."""
