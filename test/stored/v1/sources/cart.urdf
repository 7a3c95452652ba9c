<robot name="cart">
  <link name="base_link">
    <inertial><mass value="5"/><inertia ixx="0.02" iyy="0.02" izz="0.02"/></inertial>
    <collision><geometry><box size="0.5 0.3 0.06"/></geometry></collision>
  </link>
  <link name="left_wheel">
    <inertial><mass value="1"/><inertia ixx="0.02" iyy="0.02" izz="0.02"/></inertial>
    <collision><geometry><sphere radius="0.1"/></geometry></collision>
  </link>
  <joint name="left" type="continuous">
    <parent link="base_link"/><child link="left_wheel"/><origin xyz="0.2 0.25 0"/><axis xyz="0 1 0"/>
  </joint>
  <link name="right_wheel">
    <inertial><mass value="1"/><inertia ixx="0.02" iyy="0.02" izz="0.02"/></inertial>
    <collision><geometry><sphere radius="0.1"/></geometry></collision>
  </link>
  <joint name="right" type="continuous">
    <parent link="base_link"/><child link="right_wheel"/><origin xyz="0.2 -0.25 0"/><axis xyz="0 1 0"/>
  </joint>
  <link name="caster">
    <inertial><mass value="0.5"/><inertia ixx="0.02" iyy="0.02" izz="0.02"/></inertial>
    <collision><geometry><sphere radius="0.05"/></geometry></collision>
  </link>
  <joint name="caster" type="fixed">
    <parent link="base_link"/><child link="caster"/><origin xyz="-0.2 0 -0.05"/><axis xyz="0 1 0"/>
  </joint>
</robot>
