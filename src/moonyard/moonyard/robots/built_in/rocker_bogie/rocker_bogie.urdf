<?xml version="1.0"?>
<!-- The base frame lies midway between the middle wheels' centres. Wheels collide as spheres. -->
<robot name="rocker_bogie">
  <material name="white"><color rgba="0.9 0.9 0.88 1"/></material>
  <material name="aluminium"><color rgba="0.62 0.63 0.66 1"/></material>
  <material name="foil"><color rgba="0.85 0.6 0.15 1"/></material>
  <material name="black"><color rgba="0.13 0.13 0.14 1"/></material>
  <material name="titanium"><color rgba="0.36 0.36 0.39 1"/></material>

  <link name="base_link">
    <inertial><origin xyz="0.03 0 0.66"/><mass value="815"/><inertia ixx="130" ixy="0" ixz="0" iyy="260" iyz="0" izz="320"/></inertial>
    <collision><origin xyz="0.05 0 0.63"/><geometry><box size="1.7 1.1 0.5"/></geometry></collision>
    <visual><origin xyz="0.05 0 0.63"/><geometry><box size="1.7 1.1 0.5"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.05 0 0.895"/><geometry><box size="1.5 1 0.03"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="-0.35 0.1 0.95"/><geometry><box size="0.5 0.6 0.1"/></geometry><material name="foil"/></visual>
    <visual><origin xyz="0.12 0 0.95"/><geometry><box size="0.08 1.36 0.04"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.05 0 0.62" rpy="1.5708 0 0"/><geometry><cylinder radius="0.11" length="1.4"/></geometry><material name="titanium"/></visual>
    <visual><origin xyz="-1.05 0 0.9" rpy="0 0.9828 3.1416"/><geometry><cylinder radius="0.17" length="0.7211"/></geometry><material name="titanium"/></visual>
    <visual><origin xyz="-1.07 0 0.915" rpy="0 0.59 0"/><geometry><box size="0.66 0.6 0.015"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-1.07 0 0.915" rpy="0 0.59 0"/><geometry><box size="0.66 0.015 0.6"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-1.02 0.42 0.9" rpy="0 0.59 0"/><geometry><box size="0.6 0.03 0.55"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-1.02 -0.42 0.9" rpy="0 0.59 0"/><geometry><box size="0.6 0.03 0.55"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.7 -0.35 1.25"/><geometry><cylinder radius="0.055" length="0.74"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.7 -0.35 1.83"/><geometry><box size="0.24 0.4 0.2"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.72 -0.35 1.66"/><geometry><box size="0.16 0.5 0.1"/></geometry><material name="titanium"/></visual>
    <visual><origin xyz="0.825 -0.27 1.83" rpy="0 1.5708 0"/><geometry><cylinder radius="0.07" length="0.02"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.1 0.35 1.01"/><geometry><cylinder radius="0.03" length="0.22"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="-0.1 0.35 1.15" rpy="0 0.7 0.6"/><geometry><cylinder radius="0.17" length="0.03"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="-0.65 -0.4 1.075"/><geometry><cylinder radius="0.06" length="0.35"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0.99 -0.015 0.575" rpy="0 1.5134 -1.5708"/><geometry><cylinder radius="0.055" length="0.8714"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="1 -0.125 0.76" rpy="0 1.4483 1.5708"/><geometry><cylinder radius="0.05" length="0.6549"/></geometry><material name="white"/></visual>
    <visual><origin xyz="1.05 0.32 0.82" rpy="1.5708 0 0"/><geometry><cylinder radius="0.17" length="0.26"/></geometry><material name="titanium"/></visual>
  </link>

  <joint name="left_rocker_pivot" type="revolute">
    <parent link="base_link"/><child link="left_rocker"/><origin xyz="0.05 0.7 0.62"/>
    <axis xyz="0 1 0"/><limit lower="-0.45" upper="0.45" effort="10000" velocity="3"/><dynamics damping="20"/>
  </joint>
  <link name="left_rocker">
    <inertial><origin xyz="0.2 0.12 -0.05"/><mass value="25"/><inertia ixx="1" ixy="0" ixz="0" iyy="8" iyz="0" izz="8.4"/></inertial>
    <visual><origin xyz="0.3 0.05 0" rpy="0 1.5708 0.1651"/><geometry><cylinder radius="0.045" length="0.6083"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.855 0.23 -0.06" rpy="0 1.7655 0.4416"/><geometry><cylinder radius="0.045" length="0.6201"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.295 0.06 -0.125" rpy="0 1.9644 2.9409"/><geometry><cylinder radius="0.045" length="0.6519"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.035 -0.015 0.165" rpy="0 0.2268 -0.4049"/><geometry><cylinder radius="0.025" length="0.3387"/></geometry><material name="black"/></visual>
  </link>

  <joint name="front_left_kingpin" type="revolute">
    <parent link="left_rocker"/><child link="front_left_fork"/><origin xyz="1.13 0.36 -0.2"/>
    <axis xyz="0 0 1"/><limit lower="-1.66" upper="1.66" effort="1500" velocity="3"/>
  </joint>
  <link name="front_left_fork">
    <inertial><origin xyz="0 -0.08 -0.12"/><mass value="9"/><inertia ixx="0.25" ixy="0" ixz="0" iyy="0.22" iyz="0" izz="0.12"/></inertial>
    <visual><origin xyz="0 0 0.03"/><geometry><cylinder radius="0.08" length="0.2"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.115 -0.09" rpy="0 1.9055 -1.5708"/><geometry><cylinder radius="0.035" length="0.2435"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 -0.22 -0.275" rpy="0 3.0811 1.5708"/><geometry><cylinder radius="0.035" length="0.3306"/></geometry><material name="black"/></visual>
  </link>

  <joint name="front_left_axle" type="continuous">
    <parent link="front_left_fork"/><child link="front_left_wheel"/><origin xyz="0 0 -0.42"/>
    <axis xyz="0 1 0"/><limit effort="700" velocity="5"/>
  </joint>
  <link name="front_left_wheel">
    <inertial><mass value="16"/><inertia ixx="0.55" ixy="0" ixz="0" iyy="0.8" iyz="0" izz="0.55"/></inertial>
    <collision><geometry><sphere radius="0.2625"/></geometry></collision>
    <visual><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.2625" length="0.34"/></geometry><material name="titanium"/></visual>
    <visual><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.225" length="0.346"/></geometry><material name="black"/></visual>
    <visual><geometry><box size="0.46 0.352 0.04"/></geometry><material name="aluminium"/></visual>
    <visual><geometry><box size="0.04 0.352 0.46"/></geometry><material name="aluminium"/></visual>
  </link>

  <joint name="left_bogie_pivot" type="revolute">
    <parent link="left_rocker"/><child link="left_bogie"/><origin xyz="-0.59 0.15 -0.25"/>
    <axis xyz="0 1 0"/><limit lower="-0.75" upper="0.75" effort="10000" velocity="3"/><dynamics damping="10"/>
  </joint>
  <link name="left_bogie">
    <inertial><origin xyz="0 0.06 -0.03"/><mass value="14"/><inertia ixx="0.4" ixy="0" ixz="0" iyy="1.8" iyz="0" izz="1.7"/></inertial>
    <visual><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.08" length="0.16"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.21 0.05 -0.04" rpy="0 1.754 0.2337"/><geometry><cylinder radius="0.04" length="0.4391"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.475 0.11 -0.23" rpy="0 2.7516 0.1526"/><geometry><cylinder radius="0.04" length="0.346"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.27 0.105 0.06" rpy="0 1.3666 2.7707"/><geometry><cylinder radius="0.04" length="0.5917"/></geometry><material name="black"/></visual>
  </link>

  <joint name="middle_left_axle" type="continuous">
    <parent link="left_bogie"/><child link="middle_left_wheel"/><origin xyz="0.54 0.33 -0.37"/>
    <axis xyz="0 1 0"/><limit effort="700" velocity="5"/>
  </joint>
  <link name="middle_left_wheel">
    <inertial><mass value="16"/><inertia ixx="0.55" ixy="0" ixz="0" iyy="0.8" iyz="0" izz="0.55"/></inertial>
    <collision><geometry><sphere radius="0.2625"/></geometry></collision>
    <visual><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.2625" length="0.34"/></geometry><material name="titanium"/></visual>
    <visual><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.225" length="0.346"/></geometry><material name="black"/></visual>
    <visual><geometry><box size="0.46 0.352 0.04"/></geometry><material name="aluminium"/></visual>
    <visual><geometry><box size="0.04 0.352 0.46"/></geometry><material name="aluminium"/></visual>
  </link>

  <joint name="rear_left_kingpin" type="revolute">
    <parent link="left_bogie"/><child link="rear_left_fork"/><origin xyz="-0.54 0.21 0.05"/>
    <axis xyz="0 0 1"/><limit lower="-1.66" upper="1.66" effort="1500" velocity="3"/>
  </joint>
  <link name="rear_left_fork">
    <inertial><origin xyz="0 -0.08 -0.12"/><mass value="9"/><inertia ixx="0.25" ixy="0" ixz="0" iyy="0.22" iyz="0" izz="0.12"/></inertial>
    <visual><origin xyz="0 0 0.03"/><geometry><cylinder radius="0.08" length="0.2"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.115 -0.09" rpy="0 1.9055 -1.5708"/><geometry><cylinder radius="0.035" length="0.2435"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 -0.22 -0.275" rpy="0 3.0811 1.5708"/><geometry><cylinder radius="0.035" length="0.3306"/></geometry><material name="black"/></visual>
  </link>

  <joint name="rear_left_axle" type="continuous">
    <parent link="rear_left_fork"/><child link="rear_left_wheel"/><origin xyz="0 0 -0.42"/>
    <axis xyz="0 1 0"/><limit effort="700" velocity="5"/>
  </joint>
  <link name="rear_left_wheel">
    <inertial><mass value="16"/><inertia ixx="0.55" ixy="0" ixz="0" iyy="0.8" iyz="0" izz="0.55"/></inertial>
    <collision><geometry><sphere radius="0.2625"/></geometry></collision>
    <visual><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.2625" length="0.34"/></geometry><material name="titanium"/></visual>
    <visual><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.225" length="0.346"/></geometry><material name="black"/></visual>
    <visual><geometry><box size="0.46 0.352 0.04"/></geometry><material name="aluminium"/></visual>
    <visual><geometry><box size="0.04 0.352 0.46"/></geometry><material name="aluminium"/></visual>
  </link>

  <joint name="right_rocker_pivot" type="revolute">
    <parent link="base_link"/><child link="right_rocker"/><origin xyz="0.05 -0.7 0.62"/>
    <axis xyz="0 1 0"/><limit lower="-0.45" upper="0.45" effort="10000" velocity="3"/><dynamics damping="20"/>
  </joint>
  <link name="right_rocker">
    <inertial><origin xyz="0.2 -0.12 -0.05"/><mass value="25"/><inertia ixx="1" ixy="0" ixz="0" iyy="8" iyz="0" izz="8.4"/></inertial>
    <visual><origin xyz="0.3 -0.05 0" rpy="0 1.5708 -0.1651"/><geometry><cylinder radius="0.045" length="0.6083"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.855 -0.23 -0.06" rpy="0 1.7655 -0.4416"/><geometry><cylinder radius="0.045" length="0.6201"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.295 -0.06 -0.125" rpy="0 1.9644 -2.9409"/><geometry><cylinder radius="0.045" length="0.6519"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.035 0.015 0.165" rpy="0 0.2268 0.4049"/><geometry><cylinder radius="0.025" length="0.3387"/></geometry><material name="black"/></visual>
  </link>

  <joint name="front_right_kingpin" type="revolute">
    <parent link="right_rocker"/><child link="front_right_fork"/><origin xyz="1.13 -0.36 -0.2"/>
    <axis xyz="0 0 1"/><limit lower="-1.66" upper="1.66" effort="1500" velocity="3"/>
  </joint>
  <link name="front_right_fork">
    <inertial><origin xyz="0 0.08 -0.12"/><mass value="9"/><inertia ixx="0.25" ixy="0" ixz="0" iyy="0.22" iyz="0" izz="0.12"/></inertial>
    <visual><origin xyz="0 0 0.03"/><geometry><cylinder radius="0.08" length="0.2"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.115 -0.09" rpy="0 1.9055 1.5708"/><geometry><cylinder radius="0.035" length="0.2435"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0.22 -0.275" rpy="0 3.0811 -1.5708"/><geometry><cylinder radius="0.035" length="0.3306"/></geometry><material name="black"/></visual>
  </link>

  <joint name="front_right_axle" type="continuous">
    <parent link="front_right_fork"/><child link="front_right_wheel"/><origin xyz="0 0 -0.42"/>
    <axis xyz="0 1 0"/><limit effort="700" velocity="5"/>
  </joint>
  <link name="front_right_wheel">
    <inertial><mass value="16"/><inertia ixx="0.55" ixy="0" ixz="0" iyy="0.8" iyz="0" izz="0.55"/></inertial>
    <collision><geometry><sphere radius="0.2625"/></geometry></collision>
    <visual><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.2625" length="0.34"/></geometry><material name="titanium"/></visual>
    <visual><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.225" length="0.346"/></geometry><material name="black"/></visual>
    <visual><geometry><box size="0.46 0.352 0.04"/></geometry><material name="aluminium"/></visual>
    <visual><geometry><box size="0.04 0.352 0.46"/></geometry><material name="aluminium"/></visual>
  </link>

  <joint name="right_bogie_pivot" type="revolute">
    <parent link="right_rocker"/><child link="right_bogie"/><origin xyz="-0.59 -0.15 -0.25"/>
    <axis xyz="0 1 0"/><limit lower="-0.75" upper="0.75" effort="10000" velocity="3"/><dynamics damping="10"/>
  </joint>
  <link name="right_bogie">
    <inertial><origin xyz="0 -0.06 -0.03"/><mass value="14"/><inertia ixx="0.4" ixy="0" ixz="0" iyy="1.8" iyz="0" izz="1.7"/></inertial>
    <visual><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.08" length="0.16"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.21 -0.05 -0.04" rpy="0 1.754 -0.2337"/><geometry><cylinder radius="0.04" length="0.4391"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.475 -0.11 -0.23" rpy="0 2.7516 -0.1526"/><geometry><cylinder radius="0.04" length="0.346"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.27 -0.105 0.06" rpy="0 1.3666 -2.7707"/><geometry><cylinder radius="0.04" length="0.5917"/></geometry><material name="black"/></visual>
  </link>

  <joint name="middle_right_axle" type="continuous">
    <parent link="right_bogie"/><child link="middle_right_wheel"/><origin xyz="0.54 -0.33 -0.37"/>
    <axis xyz="0 1 0"/><limit effort="700" velocity="5"/>
  </joint>
  <link name="middle_right_wheel">
    <inertial><mass value="16"/><inertia ixx="0.55" ixy="0" ixz="0" iyy="0.8" iyz="0" izz="0.55"/></inertial>
    <collision><geometry><sphere radius="0.2625"/></geometry></collision>
    <visual><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.2625" length="0.34"/></geometry><material name="titanium"/></visual>
    <visual><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.225" length="0.346"/></geometry><material name="black"/></visual>
    <visual><geometry><box size="0.46 0.352 0.04"/></geometry><material name="aluminium"/></visual>
    <visual><geometry><box size="0.04 0.352 0.46"/></geometry><material name="aluminium"/></visual>
  </link>

  <joint name="rear_right_kingpin" type="revolute">
    <parent link="right_bogie"/><child link="rear_right_fork"/><origin xyz="-0.54 -0.21 0.05"/>
    <axis xyz="0 0 1"/><limit lower="-1.66" upper="1.66" effort="1500" velocity="3"/>
  </joint>
  <link name="rear_right_fork">
    <inertial><origin xyz="0 0.08 -0.12"/><mass value="9"/><inertia ixx="0.25" ixy="0" ixz="0" iyy="0.22" iyz="0" izz="0.12"/></inertial>
    <visual><origin xyz="0 0 0.03"/><geometry><cylinder radius="0.08" length="0.2"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.115 -0.09" rpy="0 1.9055 1.5708"/><geometry><cylinder radius="0.035" length="0.2435"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0.22 -0.275" rpy="0 3.0811 -1.5708"/><geometry><cylinder radius="0.035" length="0.3306"/></geometry><material name="black"/></visual>
  </link>

  <joint name="rear_right_axle" type="continuous">
    <parent link="rear_right_fork"/><child link="rear_right_wheel"/><origin xyz="0 0 -0.42"/>
    <axis xyz="0 1 0"/><limit effort="700" velocity="5"/>
  </joint>
  <link name="rear_right_wheel">
    <inertial><mass value="16"/><inertia ixx="0.55" ixy="0" ixz="0" iyy="0.8" iyz="0" izz="0.55"/></inertial>
    <collision><geometry><sphere radius="0.2625"/></geometry></collision>
    <visual><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.2625" length="0.34"/></geometry><material name="titanium"/></visual>
    <visual><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.225" length="0.346"/></geometry><material name="black"/></visual>
    <visual><geometry><box size="0.46 0.352 0.04"/></geometry><material name="aluminium"/></visual>
    <visual><geometry><box size="0.04 0.352 0.46"/></geometry><material name="aluminium"/></visual>
  </link>
</robot>
