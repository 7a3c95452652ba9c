# Frozen: scores are comparable only while this stays as it is.
extends: lunar-craters.yaml
description: Steep lunar highlands

terrain:
  max_slope: 14
  relief: {amplitude: 0.006, hurst: 1.12, max_feature: 32768}
  craters: {density: 1, max_diameter: 200, depth_ratio: null, freshness: 0.0}
  rocks: {law: viper, density: 2}

physics:
  friction: {uniform: [0.6, 0.9]}

appearance: {ground: [0.66, 0.64, 0.61], rocks: [0.62, 0.61, 0.59], exposure: 0.65}
