# Frozen: scores are comparable only while this stays as it is.
extends: test.yaml
description: Three times the relief and the ripples
terrain:
  relief: {amplitude: 0.036}
  ripples: {height: 0.105}
