version: 1
description: A 24 kg four-wheel skid-steer rover
model: rover.urdf

drive:
  type: skid
  left: [front_left_axle, rear_left_axle]
  right: [front_right_axle, rear_right_axle]
  wheel_width: 0.12

limits:
  speed: 0.6
  turn_rate: 1.0
  slope: 20
  step: 0.08

# A sensor is computed only while something observes it or subscribes to it.
sensors:
  imu: {position: [0, 0, 0.1]}
  scan: {position: [0.33, 0, 0.05], fov: 180, beams: 181}
  points: {position: [0.25, 0, 0.62]}
  camera: {position: [0.32, 0, 0.55], pitch: 15, rate: 5}
  surround_camera: {position: [0.25, 0, 0.7]}
