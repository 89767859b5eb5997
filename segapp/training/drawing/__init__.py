"""Images that the project draws, whose labels are known exactly."""
