"""Loose soil: its properties, its forces on bodies, and the ruts and piles that they leave."""
