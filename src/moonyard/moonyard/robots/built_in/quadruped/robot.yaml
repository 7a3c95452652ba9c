version: 1
description: A 16 kg quadruped with twelve 14 N·m joints
model: quadruped.urdf

legs:
  limbs:
    front_left: {joints: [front_left_abduction, front_left_hip, front_left_knee], home: [0, 0.75, -1.5]}
    front_right: {joints: [front_right_abduction, front_right_hip, front_right_knee], home: [0, 0.75, -1.5]}
    rear_left: {joints: [rear_left_abduction, rear_left_hip, rear_left_knee], home: [0, 0.75, -1.5]}
    rear_right: {joints: [rear_right_abduction, rear_right_hip, rear_right_knee], home: [0, 0.75, -1.5]}
  stiffness: 30
  damping: 0.9
  policy: walk.onnx
  gravity: [1.5, 4]

limits:
  speed: 0.8
  turn_rate: 1.0
  slope: 20
  step: 0.08

# A sensor is computed only while something observes it or subscribes to it.
sensors:
  imu: {position: [0, 0, 0]}
  scan: {position: [0.41, 0, -0.04], fov: 180, beams: 181}
  points: {position: [0.2, 0, 0.4]}
  camera: {position: [0.26, 0, 0.33], pitch: 15, rate: 5}
  surround_camera: {position: [0.2, 0, 0.48]}
