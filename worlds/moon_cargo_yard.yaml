extends: moon_depot
description: A graded lunar yard with varied light and ground, seen by cameras with noise

terrain:
  size: 24
  craters: {density: 0.3}
  rocks: {min_diameter: 0.25}

sun:
  elevation: {uniform: [12, 70]}

appearance:
  ambient: {uniform: [0.12, 0.35]}  # the ground lights the shaded side of whatever stands on it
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
