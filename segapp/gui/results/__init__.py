"""The page that plots a finished run."""
