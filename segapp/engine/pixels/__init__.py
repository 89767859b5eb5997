"""Step 1: raw values to features on one scale, and label images as runs."""
