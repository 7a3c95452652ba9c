# Frozen: scores are comparable only while this stays as it is.
extends: test.yaml
description: Softer and weaker soil than any in training
soil:
  cohesion: {uniform: [30, 100]}
  friction_angle: {uniform: [28, 33]}
  frictional_modulus: {log_uniform: [200000, 600000]}
  shear_modulus: {uniform: [0.018, 0.026]}
