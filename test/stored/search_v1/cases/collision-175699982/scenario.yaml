# In this folder, run: moonyard run moonyard/Navigate-v0 --agent straight --engine mujoco --scenario scenario.yaml --seed 175699982
version: 1
description: Seed 175699982 ends with collision
terrain:
  size: 32
  resolution: 0.125
  add:
    rocks:
    - {x: 12.65, y: 6.38, diameter: 0.18, width: 0.14, height: 0.13, yaw: 137.4}
physics:
  gravity: 1.625
  friction: 0.7
  mass_scale: 1.0
  motor_strength: 0.9
  wheel_scale: 1.0
  centre_of_mass: {x: 0.0, y: 0.0, z: 0.01}
delay: {action: 0}
sun: {elevation: 26.0, azimuth: 180.0}
start: {x: 13.32, y: 8.36, heading: -100.1}
goal: {x: 12.2, y: 3.63}
