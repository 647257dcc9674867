<?xml version="1.0"?>
<!-- NASA's figures, with four batteries and no payload. +X forward, +Y starboard, +Z down. -->
<robot name="astrobee">
  <link name="body">
    <inertial>
      <origin xyz="0.003713818 -0.000326347 -0.002532192"/>
      <mass value="9.583788668"/>
      <inertia ixx="0.153427995" ixy="0" ixz="0" iyy="0.14271405" iyz="0" izz="0.162302759"/>
    </inertial>
    <collision>
      <geometry><box size="0.319 0.319 0.320"/></geometry>
    </collision>
  </link>
</robot>
