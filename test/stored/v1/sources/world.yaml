version: 1
description: A small world with some of everything
terrain:
  size: 6
  resolution: 0.5
  craters: {law: trask, min_diameter: 2, max_diameter: 4}
  rocks: {law: viper, min_diameter: 0.2, density: 8}
physics:
  gravity: {uniform: [1.5, 1.7]}
  friction: {choice: [0.6, 0.8]}
  mass_scale: {log_uniform: [0.9, 1.1]}
sun:
  elevation: {normal: [60, 2]}
appearance:
  ground_texture: {contrast: 0, relief: 0}
  rocks_texture: {contrast: 0, relief: 0}
props:
  box:
    base: cubesat
    max_slope: 40
    vary:
      texture: {size: 32}
