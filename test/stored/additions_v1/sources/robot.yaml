version: 1
extends: excavator
description: A robot with the parts and sensors that release 0.2.0 added
lights:
  headlight: {position: [0.3, 0, 0.5], pitch: 15, power: 3}
power:
  capacity: 50
  panels:
    left: {position: [0, 0, 0.5], yaw: 90, area: 0.1}
radio: {position: [0, 0, 0.5]}
sensors:
  imu: {rate: 10, orientation: false}
  front: {type: stereo, position: [0.3, 0, 0.6], baseline: 0.2, width: 8, height: 8}
