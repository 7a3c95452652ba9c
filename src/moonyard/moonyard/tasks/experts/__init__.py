"""What the built-in tasks' scripted experts share."""
