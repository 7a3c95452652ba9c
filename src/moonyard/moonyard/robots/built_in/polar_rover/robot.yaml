extends: rover
description: The rover with a battery, an upright solar panel, a headlight and a radio

lights:
  headlight: {position: [0.3, 0, 0.5], pitch: 15, power: 3}

# The battery is small, so that a traverse of an hour has to be planned around the light.
power:
  capacity: 5
  efficiency: 0.3
  base_load: 10
  panels:  # It stands upright and faces left, for a Sun near the horizon.
    left: {position: [-0.12, 0, 0.48], yaw: 90, area: 0.12, visible: true}

radio: {position: [0.13, -0.18, 0.5]}
