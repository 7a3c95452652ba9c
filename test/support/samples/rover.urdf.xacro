<robot name="rover" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="track" default="0.6"/>
  <xacro:property name="half" value="${$(arg track) / 2}"/>
  <xacro:macro name="wheel" params="name x y:=1">
    <link name="${name}_wheel">
      <inertial><origin xyz="0 0 0"/><mass value="1"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
      <collision><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.15" length="0.06"/></geometry></collision>
    </link>
    <joint name="${name}" type="continuous">
      <parent link="base_link"/><child link="${name}_wheel"/><origin xyz="${0.3 * x} ${half * y} 0"/><axis xyz="0 1 0"/><limit effort="10" velocity="8"/>
    </joint>
  </xacro:macro>
  <material name="grey"><color rgba="0.5 0.5 0.5 1"/></material>
  <link name="base_link">
    <inertial><origin xyz="0 0 0"/><mass value="16"/><inertia ixx="0.5" iyy="0.5" izz="0.5" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><box size="0.5 0.4 0.1"/></geometry></collision>
    <visual><geometry><mesh filename="box.stl" scale="5 4 1"/></geometry><material name="grey"/></visual>
  </link>
  <xacro:if value="${half > 0.1}">
    <xacro:wheel name="fl" x="1" y="1"/>
    <xacro:wheel name="rl" x="-1" y="1"/>
    <xacro:wheel name="fr" x="1" y="-1"/>
    <xacro:wheel name="rr" x="-1" y="-1"/>
  </xacro:if>
</robot>
