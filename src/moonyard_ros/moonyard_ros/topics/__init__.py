"""The topics that the simulator node publishes and subscribes to."""
