"""Sensor models. They use only the world and the state, so they are the same for every engine."""
