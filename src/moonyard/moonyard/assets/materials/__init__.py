"""Material presets, colours and tileable patterns."""
