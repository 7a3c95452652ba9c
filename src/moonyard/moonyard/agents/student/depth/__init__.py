"""The depth student, which is built for Push-v0 and its surround camera."""
