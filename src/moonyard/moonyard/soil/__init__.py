"""Loose soil, and how it acts on wheels."""
