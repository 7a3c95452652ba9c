version: 1
terrain: {size: 8, resolution: 1}
physics:
  friction: {uniform: [0.5, 0.9]}
  step: 0.02
task: {min_distance: 1.5, max_distance: 2.5, time_limit: 8}
