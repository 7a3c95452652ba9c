# The Python of a stock ROS 2 Jazzy, with no simulator.
name: moonyard-py312
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pip
