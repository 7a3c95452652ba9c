"""Using a running instance from Python."""
