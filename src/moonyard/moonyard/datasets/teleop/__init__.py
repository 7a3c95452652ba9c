"""Recording episodes in which a person drives."""
