extends: moon_depot
description: A graded lunar yard in varied light, seen by cameras with noise

terrain:
  size: 24
  craters: {density: 0.3}
  rocks: {min_diameter: 0.25}

sun:
  elevation: {uniform: [12, 70]}

appearance:
  ambient: {uniform: [0.12, 0.35]}  # the ground lights the shaded side of whatever stands on it
  ground_texture: {variant: {uniform: [0, 1]}}

camera:
  exposure: {log_uniform: [0.7, 1.5]}
  full_well: {log_uniform: [500, 5000]}
  read_noise: {uniform: [1, 4]}
