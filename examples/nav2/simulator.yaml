# The simulator's parameters for a live run with Nav2.
/**/simulator:
  ros__parameters:
    planar_map_frame: true
