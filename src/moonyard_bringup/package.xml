<?xml version="1.0"?>
<package format="3">
  <name>moonyard_bringup</name>
  <version>0.2.0</version>
  <description>Launch files, node parameters and scenario presets for moonyard.</description>
  <maintainer email="maintainers@moonyard.example">moonyard maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>moonyard_ros</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>teleop_twist_joy</exec_depend>
  <exec_depend>teleop_twist_keyboard</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
