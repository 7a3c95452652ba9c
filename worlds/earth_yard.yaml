version: 1
description: A sandy test yard on Earth, with mounds and placed rocks

terrain:
  size: 32
  resolution: 0.125
  relief: {amplitude: 0.011, hurst: 1.3, max_feature: 8}
  rocks: {law: golombek_rapp, abundance: 0.07, density: 0.25, min_diameter: 0.15, max_diameter: 1}

physics:
  gravity: {uniform: [9.78, 9.83]}
  friction: {uniform: [0.6, 0.9]}
  mass_scale: {uniform: [0.8, 1.2]}
  motor_strength: {uniform: [4.5, 7.5]}  # the robots' motors are sized for the Moon

air:
  density: 1.2

sun:
  elevation: {uniform: [25, 65]}
  azimuth: {uniform: [0, 360]}
  irradiance: {uniform: [550, 1000]}

appearance:
  ground: [0.76, 0.67, 0.51]
  rocks: [0.50, 0.47, 0.44]
  sky: [0.53, 0.72, 0.93]
  ambient: 0.3
