<?xml version="1.0"?>
<!-- A skid-steer rover with a pan-tilt mast, and a five-joint arm that ends in a parallel gripper. -->
<robot name="rock_picker" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <material name="foil"><color rgba="0.85 0.6 0.15 1"/></material>
  <material name="white"><color rgba="0.9 0.9 0.88 1"/></material>
  <material name="black"><color rgba="0.13 0.13 0.14 1"/></material>
  <material name="orange"><color rgba="0.9 0.4 0.08 1"/></material>

  <!-- A link that is one solid box. -->
  <xacro:macro name="box" params="name mass x y z centre material">
    <link name="${name}">
      <inertial>
        <origin xyz="${centre}"/>
        <mass value="${mass}"/>
        <inertia ixx="${mass * (y*y + z*z) / 12}" iyy="${mass * (x*x + z*z) / 12}"
                 izz="${mass * (x*x + y*y) / 12}" ixy="0" ixz="0" iyz="0"/>
      </inertial>
      <collision><origin xyz="${centre}"/><geometry><box size="${x} ${y} ${z}"/></geometry></collision>
      <visual>
        <origin xyz="${centre}"/>
        <geometry><box size="${x} ${y} ${z}"/></geometry>
        <material name="${material}"/>
      </visual>
    </link>
  </xacro:macro>

  <xacro:macro name="hinge" params="name parent child at axis travel effort">
    <joint name="${name}" type="revolute">
      <parent link="${parent}"/>
      <child link="${child}"/>
      <origin xyz="${at}"/>
      <axis xyz="${axis}"/>
      <limit lower="${-travel}" upper="${travel}" effort="${effort}" velocity="1.5"/>
    </joint>
  </xacro:macro>

  <xacro:macro name="wheel" params="name x y">
    <link name="${name}_wheel">
      <inertial>
        <mass value="1.5"/>
        <inertia ixx="0.011" iyy="0.017" izz="0.011" ixy="0" ixz="0" iyz="0"/>
      </inertial>
      <collision><origin rpy="${pi/2} 0 0"/><geometry><cylinder radius="0.15" length="0.12"/></geometry></collision>
      <visual>
        <origin rpy="${pi/2} 0 0"/>
        <geometry><cylinder radius="0.15" length="0.12"/></geometry>
        <material name="black"/>
      </visual>
    </link>
    <joint name="${name}_axle" type="continuous">
      <parent link="base_link"/>
      <child link="${name}_wheel"/>
      <origin xyz="${x} ${y} 0"/>
      <axis xyz="0 1 0"/>
      <limit effort="6" velocity="8"/>
    </joint>
  </xacro:macro>

  <xacro:macro name="finger" params="name side">
    <xacro:box name="${name}_finger" mass="0.06" x="0.03" y="0.01" z="0.08"
               centre="0 ${0.005 * side} 0.04" material="orange"/>
    <joint name="${name}_slide" type="prismatic">
      <parent link="hand"/>
      <child link="${name}_finger"/>
      <origin xyz="0 0 0.04"/>
      <axis xyz="0 ${side} 0"/>
      <limit lower="0" upper="0.05" effort="20" velocity="0.1"/>
      <xacro:if value="${side == -1}"><mimic joint="left_slide"/></xacro:if>
    </joint>
  </xacro:macro>

  <xacro:box name="base_link" mass="22" x="0.62" y="0.44" z="0.16" centre="0 0 0.1" material="foil"/>
  <xacro:wheel name="front_left" x="0.23" y="0.34"/>
  <xacro:wheel name="rear_left" x="-0.23" y="0.34"/>
  <xacro:wheel name="front_right" x="0.23" y="-0.34"/>
  <xacro:wheel name="rear_right" x="-0.23" y="-0.34"/>

  <xacro:box name="mast" mass="0.5" x="0.035" y="0.035" z="0.55" centre="0 0 0.275" material="white"/>
  <xacro:hinge name="mast_pan" parent="base_link" child="mast" at="-0.1 0.17 0.18" axis="0 0 1" travel="3" effort="2"/>
  <xacro:box name="head" mass="0.4" x="0.08" y="0.18" z="0.06" centre="0 0 0" material="white"/>
  <xacro:hinge name="mast_tilt" parent="mast" child="head" at="0 0 0.58" axis="0 1 0" travel="1.2" effort="2"/>

  <xacro:box name="turret" mass="0.6" x="0.08" y="0.08" z="0.08" centre="0 0 0.04" material="black"/>
  <xacro:hinge name="shoulder_yaw" parent="base_link" child="turret" at="0.25 0 0.18" axis="0 0 1" travel="2" effort="20"/>
  <xacro:box name="upper_arm" mass="0.8" x="0.045" y="0.045" z="0.42" centre="0 0 0.21" material="white"/>
  <xacro:hinge name="shoulder_pitch" parent="turret" child="upper_arm" at="0 0 0.08" axis="0 1 0" travel="2" effort="30"/>
  <xacro:box name="forearm" mass="0.6" x="0.04" y="0.04" z="0.4" centre="0 0 0.2" material="white"/>
  <xacro:hinge name="elbow" parent="upper_arm" child="forearm" at="0 0 0.42" axis="0 1 0" travel="2.7" effort="20"/>
  <xacro:box name="wrist" mass="0.3" x="0.05" y="0.05" z="0.06" centre="0 0 0.03" material="black"/>
  <xacro:hinge name="wrist_pitch" parent="forearm" child="wrist" at="0 0 0.4" axis="0 1 0" travel="2" effort="8"/>
  <xacro:box name="hand" mass="0.4" x="0.04" y="0.12" z="0.04" centre="0 0 0.02" material="white"/>
  <xacro:hinge name="wrist_roll" parent="wrist" child="hand" at="0 0 0.06" axis="0 0 1" travel="3" effort="4"/>
  <xacro:finger name="left" side="1"/>
  <xacro:finger name="right" side="-1"/>

  <link name="tool"/>
  <joint name="tool_mount" type="fixed">
    <parent link="hand"/>
    <child link="tool"/>
    <origin xyz="0 0 0.11"/>
  </joint>
</robot>
