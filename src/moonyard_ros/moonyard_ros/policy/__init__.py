"""The two ways in which the `policy` node feeds a trained policy from topics."""
