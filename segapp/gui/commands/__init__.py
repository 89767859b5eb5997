"""What the user can ask for, and the questions that it may raise."""
