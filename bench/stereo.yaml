# The rover with a stereo camera that has noise, for cameras.py.
extends: rover
sensors:
  front: {type: stereo, position: [0.3, 0, 0.6], pitch: 15, width: 640, height: 480, rate: 10, full_well: 10000}
