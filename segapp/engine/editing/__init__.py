"""Step 6: corrections by hand. Gestures make edits, and edits are laid over the labels."""
