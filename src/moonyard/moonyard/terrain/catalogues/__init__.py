"""Craters and rocks, each drawn as a catalogue from a size-frequency law."""
