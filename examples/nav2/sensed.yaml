# Nav2 with the true pose and the obstacles that its lidar has seen.
command: [ros2, launch, moonyard_bringup, nav2.launch.py, "real_time_factor:=4", "obstacles:=points"]
pace: 4  # Nav2's loops run on the wall clock, so it cannot run in lockstep.
privileged: true
planar_map_frame: true
