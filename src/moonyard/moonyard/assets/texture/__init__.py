"""Painting a variant's textures: patterns, wear, dust, decals and style transfer."""
