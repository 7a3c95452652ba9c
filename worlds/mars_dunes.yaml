extends: mars_plains
description: Rippled Martian dunes with steep slip faces

terrain:
  relief: {amplitude: 0.004}
  craters: null
  # The ripples keep to the dunes' wind, give or take.
  dunes: {wavelength: {uniform: [10, 13]}, height: {uniform: [0.9, 1.25]}, sinuosity: 0.55, azimuth: 30}
  ripples: {wavelength: 1.1, height: 0.04, sinuosity: 0.7, azimuth: {uniform: [10, 50]}}
  rocks: {abundance: 0.02, density: 0.1}

soil: {sand_cover: 0}  # all of it is sand

sun:
  elevation: {uniform: [15, 35]}

appearance:
  ground: [0.58, 0.39, 0.26]
