# Frozen: scores are comparable only while this stays as it is.
extends: test.yaml
description: A low Sun, with long shadows
sun:
  elevation: {uniform: [3, 8]}
