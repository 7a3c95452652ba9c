extends: moon_mare
description: Ten kilometres near the south pole, under the real Sun and Earth

terrain:
  size: 10000
  relief: {amplitude: 0.005, hurst: 1.1, max_feature: 2048}
  craters: {law: viper, max_diameter: 400}

# These days are around the full Moon, when it is noon at this longitude.
sky:
  body: moon
  latitude: {uniform: [-89, -87]}
  longitude: 0
  north: {uniform: [0, 360]}
  time: {uniform: ["2027-01-18", "2027-01-26"]}
  time_scale: 5

sun: {elevation: 0, azimuth: 0}  # The sky replaces these.
lander: {height: 3}

appearance:
  ground: [0.66, 0.64, 0.61]
  rocks: [0.62, 0.61, 0.59]
  exposure: 3
