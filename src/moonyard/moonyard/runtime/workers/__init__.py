"""Objects that live in other processes, on this machine or across a Ray cluster."""
