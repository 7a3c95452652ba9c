# Nav2 for the built-in rover. nav2.launch.py sets the rates, and remaps /map to a grid in which a rock
# is 100 and a slope that is too steep is 90.

bt_navigator:
  ros__parameters:
    global_frame: map
    robot_base_frame: base_link
    odom_topic: odom
    default_server_timeout: 2000
    wait_for_service_timeout: 10000
    navigators: [navigate_to_pose]
    navigate_to_pose:
      plugin: nav2_bt_navigator::NavigateToPoseNavigator

planner_server:
  ros__parameters:
    costmap_update_timeout: 2.0
    planner_plugins: [GridBased]
    GridBased:
      plugin: nav2_navfn_planner::NavfnPlanner
      tolerance: 0.3
      allow_unknown: true

global_costmap:
  global_costmap:
    ros__parameters:
      global_frame: map
      robot_base_frame: base_link
      publish_frequency: 0.5
      track_unknown_space: false
      robot_radius: 0.45  # Over half of the rover's width. Inflation keeps its corners clear.
      footprint_padding: 0.0
      # Only rocks are lethal. A slope is a cost, since the body may overhang it.
      trinary_costmap: false
      plugins: [static_layer, inflation_layer]
      static_layer:
        plugin: nav2_costmap_2d::StaticLayer
        map_topic: /map
        map_subscribe_transient_local: true
        footprint_clearing_enabled: true
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 1.1
        cost_scaling_factor: 2.0

controller_server:
  ros__parameters:
    costmap_update_timeout: 2.0
    failure_tolerance: 1.0
    progress_checker_plugins: [progress_checker]
    goal_checker_plugins: [goal_checker]
    controller_plugins: [FollowPath]
    progress_checker:
      plugin: nav2_controller::SimpleProgressChecker
      required_movement_radius: 0.3
      movement_time_allowance: 6.0
    goal_checker:
      plugin: nav2_controller::SimpleGoalChecker
      xy_goal_tolerance: 0.15
      yaw_goal_tolerance: 3.2
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: 0.6
      lookahead_dist: 0.7
      use_velocity_scaled_lookahead_dist: false
      use_rotate_to_heading: true
      rotate_to_heading_min_angle: 0.7
      rotate_to_heading_angular_vel: 1.0
      max_angular_accel: 100.0  # It is per second of wall time, and the wheels limit it anyway.
      min_approach_linear_velocity: 0.3
      use_regulated_linear_velocity_scaling: true
      regulated_linear_scaling_min_radius: 0.6
      regulated_linear_scaling_min_speed: 0.3
      use_cost_regulated_linear_velocity_scaling: false
      max_allowed_time_to_collision_up_to_carrot: 0.5

local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: map
      robot_base_frame: base_link
      publish_frequency: 2.0
      rolling_window: true
      width: 5
      height: 5
      resolution: 0.1
      robot_radius: 0.3  # The cells of a rock reach well beyond it.
      footprint_padding: 0.0
      plugins: [static_layer]
      static_layer:
        plugin: nav2_costmap_2d::StaticLayer
        map_topic: /map
        map_subscribe_transient_local: true

behavior_server:
  ros__parameters:
    local_frame: map
    global_frame: map
    robot_base_frame: base_link
    behavior_plugins: [spin, backup, wait]
    spin:
      plugin: nav2_behaviors::Spin
    backup:
      plugin: nav2_behaviors::BackUp
    wait:
      plugin: nav2_behaviors::Wait
