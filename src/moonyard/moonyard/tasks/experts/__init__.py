"""Code shared by the scripted experts of the built-in tasks."""
