extends: moon_crater_field
description: The same terrain with no randomization. Fixed physics and soil, and perfect senses

physics:
  gravity: 1.62
  friction: 0.7
  mass_scale: 1
  motor_strength: 0.9
  wheel_scale: 1
  centre_of_mass: {x: 0, y: 0, z: 0}
soil: {cohesion: 250, friction_angle: 37.5, shear_modulus: 0.011, frictional_modulus: 850000}
delay: {action: 0, observation: 0}
sensing: {noise: 0, bias: 0, dropout: 0}
