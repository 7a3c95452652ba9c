# Control at 50 Hz, for the real-time benchmark.
extends: moon_mare
control: {rate: 50}
