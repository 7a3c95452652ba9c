# Frozen: scores are comparable only while this stays as it is.
extends: test.yaml
description: Half the gravity, so that the rover grips less and bounces more
physics:
  gravity: {uniform: [0.7, 0.9]}
