"""Recorded episodes: writing, reading and replaying them."""
