"""The layers of a frame or a film: computed, corrected, measured and saved, whole or in tiles."""
