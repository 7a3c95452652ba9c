extends: moon_mare
description: A small lunar field of rocks and craters, with open ground to dig in

terrain:
  size: 24
  max_slope: 6
  craters: {max_diameter: 6, depth_ratio: 0.15, freshness: 0.3}
  rocks: {law: surveyor_1, density: 0.8}

appearance:
  ambient: 0.12
