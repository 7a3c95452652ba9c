# Frozen: scores are comparable only while this stays as it is.
extends: test.yaml
description: One wheel weak or stuck
fault:
  kind: {choice: [weak, stuck]}
  wheel: {choice: [0, 1, 2, 3]}
  strength: {uniform: [0, 0.2]}
