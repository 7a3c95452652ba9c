"""What things are made of: material presets, colours, and tileable patterns."""
