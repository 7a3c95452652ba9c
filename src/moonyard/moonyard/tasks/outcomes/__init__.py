"""Rules for ending an episode that several tasks share."""
