"""Work on more than one frame: time series, folders and tiles."""
