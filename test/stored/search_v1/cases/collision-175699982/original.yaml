# In this folder, run: moonyard run moonyard/Navigate-v0 --agent straight --engine mujoco --scenario original.yaml --seed 175699982
version: 1
description: Seed 175699982 ends with collision
terrain:
  size: 32
  resolution: 0.125
  relief: {amplitude: 0.0136, hurst: 0.76, max_feature: 64}
  craters: {law: trask, max_diameter: 12, density: 1.5, depth_ratio: 0.18, freshness: 0.65}
  rocks: {law: surveyor_1, min_diameter: 0.1, density: 1.5}
physics:
  gravity: 1.57112
  friction: 0.8996
  mass_scale: 1.0168
  motor_strength: 0.6006
  wheel_scale: 0.9501
  centre_of_mass: {x: -0.02994, y: 0.02994, z: 0.0153208}
soil: {cohesion: 100.3, friction_angle: 33.6039, shear_modulus: 0.00955393, frictional_modulus: 1199170.0}
delay: {action: 0, observation: 1}
sensing: {noise: 0.982207, bias: 0.400213, dropout: 0.0102248}
sun: {elevation: 15.334, azimuth: 236.529}
