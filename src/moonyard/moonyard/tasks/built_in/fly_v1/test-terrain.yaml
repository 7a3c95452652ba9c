# Frozen: scores are comparable only while this stays as it is.
extends: test.yaml
description: Twice the relief, and higher ripples
terrain:
  relief: {amplitude: 0.024}
  ripples: {height: 0.07}
