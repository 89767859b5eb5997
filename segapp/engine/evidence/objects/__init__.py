"""Evidence for objects: their signal, size and foreground, and the links that hold each one."""
