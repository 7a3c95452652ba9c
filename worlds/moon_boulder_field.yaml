extends: moon_crater_field
description: Lunar craters among so many boulders that a lander must pick its place

terrain:
  rocks: {law: surveyor_1, density: 8}
