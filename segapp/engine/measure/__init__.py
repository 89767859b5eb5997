"""Step 7: numbers and outlines from labels."""
