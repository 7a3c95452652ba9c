# Frozen: scores are comparable only while this stays as it is.
extends: test.yaml
description: Half as much rock cover again
terrain:
  rocks: {abundance: {uniform: [0.11, 0.13]}}
