"""Labels that are made from other labels, and spots."""
