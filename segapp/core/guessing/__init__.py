"""What a file leaves unsaid, read from its pixels."""
