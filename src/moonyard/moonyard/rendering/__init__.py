"""Images and ranges by ray casting on the CPU, the same for every engine."""
