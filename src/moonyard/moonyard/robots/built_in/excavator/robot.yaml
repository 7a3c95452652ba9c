version: 1
description: A 68 kg skid-steer loader with a 16 litre bucket
model: excavator.urdf

drive:
  type: skid
  left: [front_left_axle, rear_left_axle]
  right: [front_right_axle, rear_right_axle]
  grousers: {height: 0.02, count: 16}

joints:  # Positive is down. At home, the bucket is raised and tilted back.
  lift: {control: position, home: -0.9}
  tilt: {control: position, home: 0.5}

bucket: {link: bucket, position: [0.25, 0, -0.12], width: 0.5, height: 0.18, capacity: 0.016}

limits:
  speed: 0.5
  turn_rate: 0.7
  slope: 18
  step: 0.1

sensors:
  imu: {position: [0, 0, 0.1]}
  scan: {position: [0.41, 0, 0.05], fov: 180, beams: 181}
  points: {position: [0, 0, 1.15]}
  camera: {position: [0.05, 0, 1.05], pitch: 20, rate: 5}
