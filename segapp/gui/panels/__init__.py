"""The parts of the window that lie round the canvas."""
