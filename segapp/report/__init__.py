"""What a finished run says: statistics, plots, figures and the report."""
