"""Corrections by hand: the gestures that make edits, and the labels with edits applied."""
