"""Step 2: what the pixels say about nodes and links. `interface.py` says what each kind gives."""
