version: 1
description: A cart with two wheels and a caster
model: cart.urdf
drive: {type: differential, left: [left], right: [right]}
casters: [caster]
limits: {speed: 0.5, turn_rate: 0.9}
sensors:
  scan: {position: [0.1, 0, 0.2], beams: 90}
