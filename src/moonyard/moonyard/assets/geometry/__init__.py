"""Meshes, their mass properties and their colliders."""
