<?xml version="1.0"?>
<!-- The base frame lies midway between the wheels' centres. The wheels straddle the bucket's cut. -->
<robot name="excavator">
  <material name="yellow"><color rgba="0.9 0.62 0.08 1"/></material>
  <material name="white"><color rgba="0.9 0.9 0.88 1"/></material>
  <material name="solar_cell"><color rgba="0.06 0.12 0.35 1"/></material>
  <material name="aluminium"><color rgba="0.62 0.63 0.66 1"/></material>
  <material name="black"><color rgba="0.13 0.13 0.14 1"/></material>

  <link name="base_link">
    <inertial><origin xyz="-0.1 0 0.1"/><mass value="46"/><inertia ixx="1.4" ixy="0" ixz="0" iyy="2.9" iyz="0" izz="3.9"/></inertial>
    <collision><origin xyz="-0.05 0 0.11"/><geometry><box size="0.9 0.5 0.22"/></geometry></collision>
    <visual><origin xyz="-0.05 0 0.11"/><geometry><box size="0.9 0.5 0.22"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.27 0 0.27"/><geometry><box size="0.42 0.46 0.1"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="-0.27 0 0.323"/><geometry><box size="0.38 0.42 0.006"/></geometry><material name="solar_cell"/></visual>
    <visual><origin xyz="0 0 0.62"/><geometry><cylinder radius="0.018" length="0.8"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 1.05"/><geometry><box size="0.08 0.2 0.07"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.4 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.03" length="0.7"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0.25 0 0.2" rpy="1.5708 0 0"/><geometry><cylinder radius="0.04" length="0.6"/></geometry><material name="black"/></visual>
  </link>

  <!-- The rear axle rolls freely, which keeps all four wheels on uneven ground. -->
  <link name="bogie">
    <inertial><mass value="2"/><inertia ixx="0.09" ixy="0" ixz="0" iyy="0.002" iyz="0" izz="0.09"/></inertial>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.03" length="0.7"/></geometry><material name="aluminium"/></visual>
  </link>
  <joint name="bogie_pivot" type="revolute">
    <parent link="base_link"/><child link="bogie"/><origin xyz="-0.4 0 0"/>
    <axis xyz="1 0 0"/><limit lower="-0.2" upper="0.2" effort="300" velocity="10"/><dynamics damping="1"/>
  </joint>

  <link name="front_left_wheel">
    <inertial><mass value="3"/><inertia ixx="0.05" ixy="0" ixz="0" iyy="0.09" iyz="0" izz="0.05"/></inertial>
    <collision><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.2" length="0.14"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.18" length="0.136"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.07" length="0.15"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 0.0000 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 0.3927 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 0.7854 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 1.1781 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 1.5708 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 1.9635 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 2.3562 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 2.7489 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
  </link>
  <joint name="front_left_axle" type="continuous">
    <parent link="base_link"/><child link="front_left_wheel"/><origin xyz="0.4 0.4 0"/>
    <axis xyz="0 1 0"/><limit effort="16" velocity="10"/>
  </joint>

  <link name="front_right_wheel">
    <inertial><mass value="3"/><inertia ixx="0.05" ixy="0" ixz="0" iyy="0.09" iyz="0" izz="0.05"/></inertial>
    <collision><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.2" length="0.14"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.18" length="0.136"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.07" length="0.15"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 0.0000 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 0.3927 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 0.7854 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 1.1781 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 1.5708 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 1.9635 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 2.3562 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 2.7489 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
  </link>
  <joint name="front_right_axle" type="continuous">
    <parent link="base_link"/><child link="front_right_wheel"/><origin xyz="0.4 -0.4 0"/>
    <axis xyz="0 1 0"/><limit effort="16" velocity="10"/>
  </joint>

  <link name="rear_left_wheel">
    <inertial><mass value="3"/><inertia ixx="0.05" ixy="0" ixz="0" iyy="0.09" iyz="0" izz="0.05"/></inertial>
    <collision><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.2" length="0.14"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.18" length="0.136"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.07" length="0.15"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 0.0000 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 0.3927 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 0.7854 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 1.1781 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 1.5708 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 1.9635 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 2.3562 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 2.7489 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
  </link>
  <joint name="rear_left_axle" type="continuous">
    <parent link="bogie"/><child link="rear_left_wheel"/><origin xyz="0 0.4 0"/>
    <axis xyz="0 1 0"/><limit effort="16" velocity="10"/>
  </joint>

  <link name="rear_right_wheel">
    <inertial><mass value="3"/><inertia ixx="0.05" ixy="0" ixz="0" iyy="0.09" iyz="0" izz="0.05"/></inertial>
    <collision><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.2" length="0.14"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.18" length="0.136"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.07" length="0.15"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 0.0000 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 0.3927 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 0.7854 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 1.1781 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 1.5708 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 1.9635 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 2.3562 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 2.7489 0"/><geometry><box size="0.4 0.13 0.006"/></geometry><material name="aluminium"/></visual>
  </link>
  <joint name="rear_right_axle" type="continuous">
    <parent link="bogie"/><child link="rear_right_wheel"/><origin xyz="0 -0.4 0"/>
    <axis xyz="0 1 0"/><limit effort="16" velocity="10"/>
  </joint>

  <link name="boom">
    <inertial><origin xyz="0.275 0 0"/><mass value="3"/><inertia ixx="0.2" ixy="0" ixz="0" iyy="0.08" iyz="0" izz="0.28"/></inertial>
    <visual><origin xyz="0.275 0.275 0"/><geometry><box size="0.6 0.03 0.06"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.275 -0.275 0"/><geometry><box size="0.6 0.03 0.06"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.55 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.018" length="0.6"/></geometry><material name="black"/></visual>
  </link>
  <joint name="lift" type="revolute">
    <parent link="base_link"/><child link="boom"/><origin xyz="0.25 0 0.2"/>
    <axis xyz="0 1 0"/><limit lower="-1.1" upper="0.8" effort="150" velocity="0.8"/>
  </joint>

  <link name="bucket">
    <inertial><origin xyz="0.07 0 -0.07"/><mass value="5"/><inertia ixx="0.14" ixy="0" ixz="0" iyy="0.05" iyz="0" izz="0.16"/></inertial>
    <collision><origin xyz="0.11 0 -0.115"/><geometry><box size="0.28 0.5 0.01"/></geometry></collision>
    <collision><origin xyz="-0.025 0 -0.03"/><geometry><box size="0.01 0.5 0.18"/></geometry></collision>
    <visual><origin xyz="0.11 0 -0.117"/><geometry><box size="0.28 0.5 0.006"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="-0.027 0 -0.03"/><geometry><box size="0.006 0.5 0.18"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.07 0.25 -0.05"/><geometry><box size="0.2 0.006 0.14"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.2 0.25 -0.09"/><geometry><box size="0.06 0.006 0.06"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.07 -0.25 -0.05"/><geometry><box size="0.2 0.006 0.14"/></geometry><material name="yellow"/></visual>
    <visual><origin xyz="0.2 -0.25 -0.09"/><geometry><box size="0.06 0.006 0.06"/></geometry><material name="yellow"/></visual>
  </link>
  <joint name="tilt" type="revolute">
    <parent link="boom"/><child link="bucket"/><origin xyz="0.55 0 0"/>
    <axis xyz="0 1 0"/><limit lower="-1.3" upper="1.9" effort="60" velocity="1.2"/>
  </joint>
</robot>
