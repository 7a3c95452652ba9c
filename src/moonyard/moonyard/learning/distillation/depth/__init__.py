"""Training the depth student of Push-v0."""
