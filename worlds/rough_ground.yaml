version: 1
description: Stony, rippled ground in any gravity from the Moon's to that of Mars, for learning to walk
extends: mars_plains

terrain:
  relief: {amplitude: {uniform: [0.004, 0.025]}}
  craters: {density: {uniform: [0.1, 0.6]}}
  ripples: {height: {uniform: [0.005, 0.05]}}
  rocks: {abundance: {uniform: [0.01, 0.045]}}

physics:
  gravity: {log_uniform: [1.5, 4]}
  friction: {uniform: [0.45, 1]}
  motor_strength: {log_uniform: [0.6, 2.8]}

soil:  # from soft lunar regolith to firm Martian sand
  cohesion: {uniform: [100, 1000]}
  friction_angle: {uniform: [30, 42]}
  frictional_modulus: {log_uniform: [400000, 8000000]}
  exponent: {uniform: [1, 1.1]}
