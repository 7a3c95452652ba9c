<?xml version="1.0"?>
<package format="3">
  <name>moonyard</name>
  <version>0.2.0</version>
  <description>Planetary worlds, engines, tasks and Gymnasium environments. Imports no ROS.</description>
  <maintainer email="maintainers@moonyard.example">moonyard maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- pyproject.toml lists the libraries that come from pip. -->
  <exec_depend>gz_common_vendor</exec_depend>
  <exec_depend>gz_math_vendor</exec_depend>
  <exec_depend>gz_msgs_vendor</exec_depend>
  <exec_depend>gz_sim_vendor</exec_depend>
  <exec_depend>gz_transport_vendor</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-platformdirs</exec_depend>
  <exec_depend>python3-psutil</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>xacro</exec_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
