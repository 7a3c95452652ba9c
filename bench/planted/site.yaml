version: 1
description: A gentle, rigid slope with a few rocks, on which a simple driver nearly always arrives

terrain:
  size: 32
  resolution: 0.125
  slope: {angle: {uniform: [0, 12]}, azimuth: {uniform: [0, 360]}}
  relief: {amplitude: {uniform: [0.002, 0.008]}, max_feature: 16}
  craters: {density: 0.1, max_diameter: 6, depth_ratio: 0.08}
  rocks: {law: surveyor_1, min_diameter: 0.1, max_diameter: 0.8, density: {uniform: [0.05, 0.35]}}

physics:
  gravity: {uniform: [1.55, 1.7]}
  friction: {uniform: [0.35, 0.9]}
  mass_scale: {uniform: [0.8, 1.2]}
  motor_strength: {uniform: [0.8, 1.2]}
  wheel_scale: {uniform: [0.95, 1.05]}
  centre_of_mass: {x: {uniform: [-0.03, 0.03]}, y: {uniform: [-0.03, 0.03]}, z: {uniform: [-0.02, 0.04]}}

delay: {action: {choice: [0, 1]}, observation: {choice: [0, 0, 0, 1, 1, 1, 2, 2, 3, 4]}}
sensing: {noise: {uniform: [0, 1]}, bias: {uniform: [0, 1]}, dropout: {uniform: [0, 0.03]}}
sun: {elevation: {uniform: [12, 40]}, azimuth: {uniform: [0, 360]}}
task: {min_distance: 8, max_distance: 12, time_limit: 60}
