# Frozen: scores are comparable only while this stays as it is.
extends: test.yaml
description: Twice the gravity, for the same engine and fuel
physics:
  gravity: {uniform: [3.1, 3.4]}
