"""Computes images and ranges by ray casting on the CPU, in the same way for every engine."""
