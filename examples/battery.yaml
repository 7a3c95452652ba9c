extends: moon_crater_field
description: Navigate on a battery whose size varies

task:
  type: examples.battery:Battery
  capacity: {uniform: [500, 900]}
