# ./run moonyard robot check examples/rock_picker/robot.yaml
version: 1
description: A rover with a pan-tilt mast and a five-joint arm
model: rock_picker.urdf.xacro

drive:
  type: skid
  left: [front_left_axle, rear_left_axle]
  right: [front_right_axle, rear_right_axle]

limits: {speed: 0.5, turn_rate: 0.8}

arm:
  joints: [shoulder_yaw, shoulder_pitch, elbow, wrist_pitch, wrist_roll]
  home: [0, 0.2, 1.9, 1.0416, 0]
  tool: tool
  fingers: [left_slide, right_slide]
  limits: {speed: 0.25, turn_rate: 1}

joints:
  mast_pan: {control: position}
  mast_tilt: {control: position}

sensors:
  imu: {rate: 100, orientation: false}
  mast_camera: {type: camera, link: head, position: [0.05, 0, 0], rate: 2}
