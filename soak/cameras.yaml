# The rover with a stereo camera beside its colour and depth camera, for the hour of real time.
extends: rover
sensors:
  front: {type: stereo, position: [0.3, 0, 0.6], pitch: 15, width: 320, height: 240, rate: 5, full_well: 10000}
