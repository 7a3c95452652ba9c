<mujoco model="rover">
  <default><geom density="500"/><joint damping="0.1"/></default>
  <asset><mesh name="box" file="box.stl" scale="1 1 2"/><material name="grey" rgba="0.5 0.5 0.5 1"/></asset>
  <worldbody>
    <geom name="floor" type="plane" size="5 5 1"/>
    <body name="base_link" pos="0 0 0.2"><freejoint/><geom type="box" size="0.25 0.2 0.05" material="grey"/>
      <site name="imu" pos="0 0 0.05"/>
      <body name="fl_wheel" pos="0.3 0.3 0"><joint name="fl" axis="0 1 0"/><geom type="cylinder" size="0.15 0.03" euler="90 0 0"/></body>
      <body name="rl_wheel" pos="-0.3 0.3 0"><joint name="rl" axis="0 1 0"/><geom type="cylinder" size="0.15 0.03" euler="90 0 0"/></body>
      <body name="fr_wheel" pos="0.3 -0.3 0"><joint name="fr" axis="0 1 0"/><geom type="cylinder" size="0.15 0.03" euler="90 0 0"/></body>
      <body name="rr_wheel" pos="-0.3 -0.3 0"><joint name="rr" axis="0 1 0"/><geom type="cylinder" size="0.15 0.03" euler="90 0 0"/></body>
      <body name="mast" pos="0 0 0.3"><joint name="pan" axis="0 0 1" range="-90 90" ref="20"/><geom type="mesh" mesh="box"/>
        <camera name="front" fovy="60" resolution="64 48"/>
        <body name="slider" pos="0 0 0.2"><joint name="lift" type="slide" axis="0 0 1" range="-1 1"/>
          <geom type="capsule" fromto="0 0 0 0.1 0 0" size="0.02"/><geom type="ellipsoid" size="0.03 0.02 0.01"/>
        </body>
      </body>
    </body>
  </worldbody>
  <equality><joint joint1="lift" joint2="pan" polycoef="0 0.1 0 0 0"/></equality>
  <actuator><motor joint="fl" gear="3" ctrlrange="-2 2"/><position joint="pan" kp="9" forcerange="-5 5"/></actuator>
  <keyframe><key name="home" qpos="0 0 0.2 1 0 0 0 0 0 0 0 0 0"/></keyframe>
</mujoco>
