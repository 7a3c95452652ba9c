# Frozen: scores are comparable only while this stays as it is.
version: 1
description: A rock-strewn Martian plain with patches of ripples

terrain:
  size: 32
  resolution: 0.125
  relief: {amplitude: 0.012, hurst: 0.7, max_feature: 256}
  craters: {law: viper, density: 0.1, min_diameter: 2, max_diameter: 40}
  ripples: {wavelength: 1.6, height: 0.035, sinuosity: 1, azimuth: {uniform: [0, 360]}}
  rocks: {law: golombek_rapp, abundance: {uniform: [0.02, 0.035]}, min_diameter: 0.1}

physics:
  gravity: {uniform: [3.55, 3.90]}
  friction: {uniform: [0.55, 0.70]}
  mass_scale: {uniform: [0.8, 1.2]}
  motor_strength: {uniform: [1.6, 2.8]}
  wheel_scale: {uniform: [0.95, 1.05]}
  centre_of_mass: {x: {uniform: [-0.03, 0.03]}, y: {uniform: [-0.03, 0.03]}, z: {uniform: [-0.02, 0.04]}}

soil:
  cohesion: {uniform: [200, 1000]}
  friction_angle: {uniform: [30, 33]}
  shear_modulus: {uniform: [0.010, 0.020]}
  cohesive_modulus: 990
  frictional_modulus: {log_uniform: [1000000, 2000000]}
  exponent: 1.1
  patchiness: 0.3
  soft_craters: 0.5
  sand_cover: 0.15

air:
  density: {uniform: [0.014, 0.020]}
  wind_speed: {uniform: [0, 8]}
  wind_azimuth: {uniform: [0, 360]}

delay: {action: {choice: [0, 1]}, observation: {choice: [0, 1]}}
sensing: {noise: {uniform: [0, 2]}, bias: {uniform: [0, 1]}, dropout: {uniform: [0, 0.03]}}

sun:
  elevation: {uniform: [15, 60]}
  azimuth: {uniform: [0, 360]}
  irradiance: {uniform: [490, 713]}

appearance:
  ground: [0.66, 0.43, 0.27]
  rocks: [0.42, 0.32, 0.26]
  sky: [0.80, 0.64, 0.47]
  ambient: 0.25
  exposure: 1.5
