<?xml version="1.0"?>
<!-- The base frame lies midway between the hips. The legs' inertias include their geared motors.
     The bumper reaches beyond the front feet, so that the robot can push with its body. -->
<robot name="quadruped">
  <material name="foil"><color rgba="0.85 0.6 0.15 1"/></material>
  <material name="white"><color rgba="0.9 0.9 0.88 1"/></material>
  <material name="solar_cell"><color rgba="0.06 0.12 0.35 1"/></material>
  <material name="aluminium"><color rgba="0.62 0.63 0.66 1"/></material>
  <material name="black"><color rgba="0.13 0.13 0.14 1"/></material>

  <link name="base_link">
    <inertial>
      <origin xyz="0 0 0.01"/>
      <mass value="9"/>
      <inertia ixx="0.06" ixy="0" ixz="0" iyy="0.28" iyz="0" izz="0.29"/>
    </inertial>
    <collision>
      <origin xyz="0.05 0 0"/>
      <geometry><box size="0.7 0.16 0.12"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><box size="0.6 0.16 0.12"/></geometry>
      <material name="foil"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.066"/>
      <geometry><box size="0.62 0.2 0.012"/></geometry>
      <material name="white"/>
    </visual>
    <visual>
      <origin xyz="-0.08 0 0.075"/>
      <geometry><box size="0.38 0.17 0.006"/></geometry>
      <material name="solar_cell"/>
    </visual>
    <visual>
      <origin xyz="0.34 0 0"/>
      <geometry><box size="0.08 0.08 0.06"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual>
      <origin xyz="0.39 0 0"/>
      <geometry><box size="0.02 0.16 0.12"/></geometry>
      <material name="black"/>
    </visual>
    <visual>
      <origin xyz="0.2 0 0.19"/>
      <geometry><cylinder radius="0.012" length="0.24"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual>
      <origin xyz="0.2 0 0.33"/>
      <geometry><box size="0.07 0.16 0.06"/></geometry>
      <material name="white"/>
    </visual>
    <visual>
      <origin xyz="0.24 0.045 0.33" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.018" length="0.02"/></geometry>
      <material name="black"/>
    </visual>
    <visual>
      <origin xyz="0.24 -0.045 0.33" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.018" length="0.02"/></geometry>
      <material name="black"/>
    </visual>
  </link>

  <link name="front_left_shoulder">
    <inertial>
      <origin xyz="0 0.02 0"/>
      <mass value="0.6"/>
      <inertia ixx="0.006" ixy="0" ixz="0" iyy="0.004" iyz="0" izz="0.004"/>
    </inertial>
    <visual>
      <origin xyz="0 0.015 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.045" length="0.07"/></geometry>
      <material name="black"/>
    </visual>
  </link>
  <joint name="front_left_abduction" type="revolute">
    <parent link="base_link"/>
    <child link="front_left_shoulder"/>
    <origin xyz="0.22 0.1 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.7" upper="0.7" effort="14" velocity="20"/>
  </joint>
  <link name="front_left_thigh">
    <inertial>
      <origin xyz="0 0 -0.05"/>
      <mass value="0.8"/>
      <inertia ixx="0.008" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.003"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.11"/>
      <geometry><box size="0.04 0.03 0.22"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 -0.11"/>
      <geometry><box size="0.04 0.03 0.22"/></geometry>
      <material name="white"/>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.04" length="0.034"/></geometry>
      <material name="white"/>
    </visual>
  </link>
  <joint name="front_left_hip" type="revolute">
    <parent link="front_left_shoulder"/>
    <child link="front_left_thigh"/>
    <origin xyz="0 0.065 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.8" upper="2.4" effort="14" velocity="20"/>
  </joint>
  <link name="front_left_shank">
    <inertial>
      <origin xyz="0 0 -0.09"/>
      <mass value="0.25"/>
      <inertia ixx="0.005" ixy="0" ixz="0" iyy="0.007" iyz="0" izz="0.003"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.09"/>
      <geometry><box size="0.022 0.022 0.18"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 -0.1"/>
      <geometry><cylinder radius="0.011" length="0.2"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.025" length="0.038"/></geometry>
      <material name="black"/>
    </visual>
  </link>
  <joint name="front_left_knee" type="revolute">
    <parent link="front_left_thigh"/>
    <child link="front_left_shank"/>
    <origin xyz="0 0 -0.22"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="-0.3" effort="14" velocity="20"/>
  </joint>
  <link name="front_left_foot">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.12"/>
      <inertia ixx="0.00006" ixy="0" ixz="0" iyy="0.00006" iyz="0" izz="0.00006"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.035"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.035"/></geometry>
      <material name="black"/>
    </visual>
  </link>
  <joint name="front_left_ankle" type="fixed">
    <parent link="front_left_shank"/>
    <child link="front_left_foot"/>
    <origin xyz="0 0 -0.22"/>
  </joint>

  <link name="front_right_shoulder">
    <inertial>
      <origin xyz="0 -0.02 0"/>
      <mass value="0.6"/>
      <inertia ixx="0.006" ixy="0" ixz="0" iyy="0.004" iyz="0" izz="0.004"/>
    </inertial>
    <visual>
      <origin xyz="0 -0.015 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.045" length="0.07"/></geometry>
      <material name="black"/>
    </visual>
  </link>
  <joint name="front_right_abduction" type="revolute">
    <parent link="base_link"/>
    <child link="front_right_shoulder"/>
    <origin xyz="0.22 -0.1 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.7" upper="0.7" effort="14" velocity="20"/>
  </joint>
  <link name="front_right_thigh">
    <inertial>
      <origin xyz="0 0 -0.05"/>
      <mass value="0.8"/>
      <inertia ixx="0.008" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.003"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.11"/>
      <geometry><box size="0.04 0.03 0.22"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 -0.11"/>
      <geometry><box size="0.04 0.03 0.22"/></geometry>
      <material name="white"/>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.04" length="0.034"/></geometry>
      <material name="white"/>
    </visual>
  </link>
  <joint name="front_right_hip" type="revolute">
    <parent link="front_right_shoulder"/>
    <child link="front_right_thigh"/>
    <origin xyz="0 -0.065 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.8" upper="2.4" effort="14" velocity="20"/>
  </joint>
  <link name="front_right_shank">
    <inertial>
      <origin xyz="0 0 -0.09"/>
      <mass value="0.25"/>
      <inertia ixx="0.005" ixy="0" ixz="0" iyy="0.007" iyz="0" izz="0.003"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.09"/>
      <geometry><box size="0.022 0.022 0.18"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 -0.1"/>
      <geometry><cylinder radius="0.011" length="0.2"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.025" length="0.038"/></geometry>
      <material name="black"/>
    </visual>
  </link>
  <joint name="front_right_knee" type="revolute">
    <parent link="front_right_thigh"/>
    <child link="front_right_shank"/>
    <origin xyz="0 0 -0.22"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="-0.3" effort="14" velocity="20"/>
  </joint>
  <link name="front_right_foot">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.12"/>
      <inertia ixx="0.00006" ixy="0" ixz="0" iyy="0.00006" iyz="0" izz="0.00006"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.035"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.035"/></geometry>
      <material name="black"/>
    </visual>
  </link>
  <joint name="front_right_ankle" type="fixed">
    <parent link="front_right_shank"/>
    <child link="front_right_foot"/>
    <origin xyz="0 0 -0.22"/>
  </joint>

  <link name="rear_left_shoulder">
    <inertial>
      <origin xyz="0 0.02 0"/>
      <mass value="0.6"/>
      <inertia ixx="0.006" ixy="0" ixz="0" iyy="0.004" iyz="0" izz="0.004"/>
    </inertial>
    <visual>
      <origin xyz="0 0.015 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.045" length="0.07"/></geometry>
      <material name="black"/>
    </visual>
  </link>
  <joint name="rear_left_abduction" type="revolute">
    <parent link="base_link"/>
    <child link="rear_left_shoulder"/>
    <origin xyz="-0.22 0.1 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.7" upper="0.7" effort="14" velocity="20"/>
  </joint>
  <link name="rear_left_thigh">
    <inertial>
      <origin xyz="0 0 -0.05"/>
      <mass value="0.8"/>
      <inertia ixx="0.008" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.003"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.11"/>
      <geometry><box size="0.04 0.03 0.22"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 -0.11"/>
      <geometry><box size="0.04 0.03 0.22"/></geometry>
      <material name="white"/>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.04" length="0.034"/></geometry>
      <material name="white"/>
    </visual>
  </link>
  <joint name="rear_left_hip" type="revolute">
    <parent link="rear_left_shoulder"/>
    <child link="rear_left_thigh"/>
    <origin xyz="0 0.065 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.8" upper="2.4" effort="14" velocity="20"/>
  </joint>
  <link name="rear_left_shank">
    <inertial>
      <origin xyz="0 0 -0.09"/>
      <mass value="0.25"/>
      <inertia ixx="0.005" ixy="0" ixz="0" iyy="0.007" iyz="0" izz="0.003"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.09"/>
      <geometry><box size="0.022 0.022 0.18"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 -0.1"/>
      <geometry><cylinder radius="0.011" length="0.2"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.025" length="0.038"/></geometry>
      <material name="black"/>
    </visual>
  </link>
  <joint name="rear_left_knee" type="revolute">
    <parent link="rear_left_thigh"/>
    <child link="rear_left_shank"/>
    <origin xyz="0 0 -0.22"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="-0.3" effort="14" velocity="20"/>
  </joint>
  <link name="rear_left_foot">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.12"/>
      <inertia ixx="0.00006" ixy="0" ixz="0" iyy="0.00006" iyz="0" izz="0.00006"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.035"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.035"/></geometry>
      <material name="black"/>
    </visual>
  </link>
  <joint name="rear_left_ankle" type="fixed">
    <parent link="rear_left_shank"/>
    <child link="rear_left_foot"/>
    <origin xyz="0 0 -0.22"/>
  </joint>

  <link name="rear_right_shoulder">
    <inertial>
      <origin xyz="0 -0.02 0"/>
      <mass value="0.6"/>
      <inertia ixx="0.006" ixy="0" ixz="0" iyy="0.004" iyz="0" izz="0.004"/>
    </inertial>
    <visual>
      <origin xyz="0 -0.015 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.045" length="0.07"/></geometry>
      <material name="black"/>
    </visual>
  </link>
  <joint name="rear_right_abduction" type="revolute">
    <parent link="base_link"/>
    <child link="rear_right_shoulder"/>
    <origin xyz="-0.22 -0.1 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.7" upper="0.7" effort="14" velocity="20"/>
  </joint>
  <link name="rear_right_thigh">
    <inertial>
      <origin xyz="0 0 -0.05"/>
      <mass value="0.8"/>
      <inertia ixx="0.008" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.003"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.11"/>
      <geometry><box size="0.04 0.03 0.22"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 -0.11"/>
      <geometry><box size="0.04 0.03 0.22"/></geometry>
      <material name="white"/>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.04" length="0.034"/></geometry>
      <material name="white"/>
    </visual>
  </link>
  <joint name="rear_right_hip" type="revolute">
    <parent link="rear_right_shoulder"/>
    <child link="rear_right_thigh"/>
    <origin xyz="0 -0.065 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.8" upper="2.4" effort="14" velocity="20"/>
  </joint>
  <link name="rear_right_shank">
    <inertial>
      <origin xyz="0 0 -0.09"/>
      <mass value="0.25"/>
      <inertia ixx="0.005" ixy="0" ixz="0" iyy="0.007" iyz="0" izz="0.003"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.09"/>
      <geometry><box size="0.022 0.022 0.18"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 -0.1"/>
      <geometry><cylinder radius="0.011" length="0.2"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.025" length="0.038"/></geometry>
      <material name="black"/>
    </visual>
  </link>
  <joint name="rear_right_knee" type="revolute">
    <parent link="rear_right_thigh"/>
    <child link="rear_right_shank"/>
    <origin xyz="0 0 -0.22"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="-0.3" effort="14" velocity="20"/>
  </joint>
  <link name="rear_right_foot">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.12"/>
      <inertia ixx="0.00006" ixy="0" ixz="0" iyy="0.00006" iyz="0" izz="0.00006"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.035"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.035"/></geometry>
      <material name="black"/>
    </visual>
  </link>
  <joint name="rear_right_ankle" type="fixed">
    <parent link="rear_right_shank"/>
    <child link="rear_right_foot"/>
    <origin xyz="0 0 -0.22"/>
  </joint>
</robot>
