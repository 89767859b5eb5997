"""Object models of format 1, which are applied but no longer made."""
