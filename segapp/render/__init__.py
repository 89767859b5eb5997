"""Images and labels as coloured pixels, for the window and for figures alike."""
