<robot name="rover">
  <material name="grey"><color rgba="0.5 0.5 0.5 1"/></material>
  <link name="base_link">
    <inertial><origin xyz="0 0 0"/><mass value="16"/><inertia ixx="0.5" iyy="0.5" izz="0.5" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><box size="0.5 0.4 0.1"/></geometry></collision>
    <visual><geometry><mesh filename="box.stl" scale="5 4 1"/></geometry><material name="grey"/></visual>
  </link>
  <link name="fl_wheel">
    <inertial><origin xyz="0 0 0"/><mass value="1"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.15" length="0.06"/></geometry></collision>
  </link>
  <joint name="fl" type="continuous">
    <parent link="base_link"/><child link="fl_wheel"/><origin xyz="0.3 0.3 0"/><axis xyz="0 1 0"/><limit effort="10" velocity="8"/>
  </joint>
  <link name="rl_wheel">
    <inertial><origin xyz="0 0 0"/><mass value="1"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.15" length="0.06"/></geometry></collision>
  </link>
  <joint name="rl" type="continuous">
    <parent link="base_link"/><child link="rl_wheel"/><origin xyz="-0.3 0.3 0"/><axis xyz="0 1 0"/><limit effort="10" velocity="8"/>
  </joint>
  <link name="fr_wheel">
    <inertial><origin xyz="0 0 0"/><mass value="1"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.15" length="0.06"/></geometry></collision>
  </link>
  <joint name="fr" type="continuous">
    <parent link="base_link"/><child link="fr_wheel"/><origin xyz="0.3 -0.3 0"/><axis xyz="0 1 0"/><limit effort="10" velocity="8"/>
  </joint>
  <link name="rr_wheel">
    <inertial><origin xyz="0 0 0"/><mass value="1"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.15" length="0.06"/></geometry></collision>
  </link>
  <joint name="rr" type="continuous">
    <parent link="base_link"/><child link="rr_wheel"/><origin xyz="-0.3 -0.3 0"/><axis xyz="0 1 0"/><limit effort="10" velocity="8"/>
  </joint>
  <link name="mast">
    <inertial><origin xyz="0 0 0"/><mass value="0.5"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><mesh filename="box.stl" scale="1 1 2"/></geometry></collision>
  </link>
  <joint name="pan" type="revolute">
    <parent link="base_link"/><child link="mast"/><origin xyz="0 0 0.3" rpy="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-1" upper="1" effort="5" velocity="2"/><dynamics damping="0.1" friction="0.01"/>
  </joint>
  <link name="slider">
    <inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><sphere radius="0.03"/></geometry></collision>
  </link>
  <joint name="lift" type="prismatic">
    <parent link="mast"/><child link="slider"/><origin xyz="0 0 0.2"/><axis xyz="0 0 1"/>
    <limit lower="-0.1" upper="0.1" effort="50" velocity="1"/><mimic joint="pan" multiplier="0.1" offset="0"/>
  </joint>
  <link name="camera_link"/>
  <joint name="camera_mount" type="fixed"><parent link="mast"/><child link="camera_link"/></joint>
  <gazebo reference="camera_link">
    <sensor name="front" type="camera"><update_rate>10</update_rate>
      <camera><horizontal_fov>1.2</horizontal_fov><image><width>64</width><height>48</height></image><clip><near>0.1</near><far>20</far></clip></camera>
    </sensor>
  </gazebo>
</robot>
