"""Step 8: objects followed through time."""
