# Frozen: scores are comparable only while this stays as it is.
extends: test.yaml
description: A polar Sun, which leaves much of the ground in shadow
sun:
  elevation: {uniform: [1, 4]}
