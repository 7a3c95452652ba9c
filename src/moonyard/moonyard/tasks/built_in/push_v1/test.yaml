# Frozen: scores are comparable only while this stays as it is.
version: 1
description: Lunar yards like those of training
terrain:
  size: 24
  resolution: 0.25
  relief: {amplitude: 0.0015, hurst: 1.1, max_feature: 32768}
  craters: {law: trask, min_diameter: 2, max_diameter: 16, density: 0.3}
  rocks: {law: viper, min_diameter: 0.25}
physics:
  gravity: {uniform: [1.55, 1.7]}
  friction: {uniform: [0.5, 0.9]}
  mass_scale: {uniform: [0.8, 1.2]}
  motor_strength: {uniform: [0.6, 1.2]}
  wheel_scale: {uniform: [0.95, 1.05]}
  centre_of_mass:
    x: {uniform: [-0.03, 0.03]}
    y: {uniform: [-0.03, 0.03]}
    z: {uniform: [-0.02, 0.04]}
soil:
  cohesion: {uniform: [100, 400]}
  friction_angle: {uniform: [33, 42]}
  shear_modulus: {uniform: [0.008, 0.014]}
  frictional_modulus: {log_uniform: [600000, 1200000]}
  patchiness: 0.3
  soft_craters: 0.8
delay:
  action: {choice: [0, 1]}
  observation: {choice: [0, 1]}
sensing:
  noise: {uniform: [0, 2]}
  bias: {uniform: [0, 1]}
  dropout: {uniform: [0, 0.03]}
sun:
  elevation: {uniform: [12, 70]}
  azimuth: {uniform: [0, 360]}
appearance:
  ambient: {uniform: [0.12, 0.35]}
  photometry: {choice: [mare, highlands, sand]}
  ground_texture:
    variant: {uniform: [0, 1]}
    value: {uniform: [-0.08, 0.2]}
    contrast: {uniform: [0.3, 1.3]}
    relief: {uniform: [0.2, 1.2]}
camera:
  exposure: {log_uniform: [0.7, 1.5]}
  full_well: {log_uniform: [500, 5000]}
  read_noise: {uniform: [1, 4]}
