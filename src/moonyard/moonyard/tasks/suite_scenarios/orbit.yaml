# Frozen: scores are comparable only while this stays as it is.
version: 1
description: Free fall in open space, with no ground
terrain:
  surface: false
  size: 8
  resolution: 1
physics:
  gravity: 0
  friction: {uniform: [0.3, 0.8]}
  mass_scale: {uniform: [0.8, 1.2]}
  motor_strength: {uniform: [0.8, 1.2]}
sun:
  elevation: {uniform: [-60, 60]}
  azimuth: {uniform: [0, 360]}
appearance:
  ambient: 0.08
