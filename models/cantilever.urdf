<?xml version="1.0"?>
<!-- A beam and a frame at its tip. cantilever.yaml gives its modes. -->
<robot name="cantilever">
  <link name="world"/>
  <link name="beam">
    <inertial>
      <origin xyz="0.5 0 0"/>
      <mass value="1"/>
      <inertia ixx="0.0001" ixy="0" ixz="0" iyy="0.08333333333333333" iyz="0" izz="0.08333333333333333"/>
    </inertial>
  </link>
  <link name="tip"/>
  <joint name="clamp" type="fixed">
    <parent link="world"/>
    <child link="beam"/>
    <origin xyz="0 0 0"/>
  </joint>
  <joint name="tip" type="fixed">
    <parent link="beam"/>
    <child link="tip"/>
    <origin xyz="1 0 0"/>
  </joint>
</robot>
