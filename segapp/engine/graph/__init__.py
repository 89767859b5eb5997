"""Step 4: links between the nodes, weighted by exp(-d²/σ)."""
