# Frozen: scores are comparable only while this stays as it is.
extends: worksite.yaml
description: The same worksites with Mars's gravity, light and sand
physics:
  gravity: {uniform: [3.55, 3.9]}
  motor_strength: {uniform: [1.6, 2.8]}
soil:
  cohesion: {uniform: [200, 1000]}
  friction_angle: {uniform: [30, 33]}
  shear_modulus: {uniform: [0.01, 0.02]}
  cohesive_modulus: 990
  frictional_modulus: {log_uniform: [1000000, 2000000]}
  exponent: 1.1
  sand_cover: 0.15
sun:
  irradiance: {uniform: [490, 713]}
appearance:
  ground: [0.66, 0.43, 0.27]
  rocks: [0.42, 0.32, 0.26]
  sky: [0.80, 0.64, 0.47]
  ambient: 0.25
  exposure: 1.5
