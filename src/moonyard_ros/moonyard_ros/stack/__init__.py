"""Runs a user's ROS 2 stack against episodes, for `moonyard evaluate` and `moonyard run`."""
