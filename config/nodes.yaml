# Parameters for the nodes of every instance. Launch arguments take precedence.
# Copy this file and pass the copy as `params_file:=`.

/**/randomizer:
  ros__parameters:
    # A number, [low, high], or a distribution as text: "normal: [1.62, 0.05]".
    # Empty leaves it to the scenario. docs/reference/randomization.md lists the other keys.
    physics.gravity: ""
    physics.friction: ""
    physics.mass_scale: ""
    physics.motor_strength: ""
    soil.shear_modulus: ""
    air.density: ""
    delay.action: ""
    sensing.noise: ""
    fault.kind: ""
    sun.elevation: ""
    sun.azimuth: ""

/**/world_generator:
  ros__parameters:
    folder: ""  # keep every bundle here; empty for a temporary folder

/**/simulator:
  ros__parameters:
    cmd_vel_timeout: 0.5
    enable_stamped_cmd_vel: false  # true: twists and wrenches come stamped
    publish_map_frame: true  # false if your own localization publishes map -> odom
    planar_map_frame: false  # true: map -> odom has only x, y and yaw, as Nav2 expects
    publish_odom_frame: true  # false if your own filter publishes odom -> base_link

/**/policy:
  ros__parameters:
    odometry_topic: ground_truth  # or your own localization's
    enable_stamped_cmd_vel: false
