"""Objects that several tasks add to a world."""
