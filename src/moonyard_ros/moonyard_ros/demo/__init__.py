"""The demo: two instances that drive rovers over new worlds."""
