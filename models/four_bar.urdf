<?xml version="1.0"?>
<!-- Three thin rods in the x-y plane. four_bar.yaml closes the loop. -->
<robot name="four_bar">
  <link name="world"/>
  <link name="crank">
    <inertial>
      <origin xyz="0.1 0 0"/>
      <mass value="0.5"/>
      <inertia ixx="0" ixy="0" ixz="0" iyy="0.001666666666666667" iyz="0" izz="0.001666666666666667"/>
    </inertial>
  </link>
  <link name="coupler">
    <inertial>
      <origin xyz="0.3 0 0"/>
      <mass value="1.5"/>
      <inertia ixx="0" ixy="0" ixz="0" iyy="0.04499999999999999" iyz="0" izz="0.04499999999999999"/>
    </inertial>
  </link>
  <link name="rocker">
    <inertial>
      <origin xyz="0.2 0 0"/>
      <mass value="1.0"/>
      <inertia ixx="0" ixy="0" ixz="0" iyy="0.01333333333333334" iyz="0" izz="0.01333333333333334"/>
    </inertial>
  </link>
  <joint name="crank" type="continuous">
    <parent link="world"/>
    <child link="crank"/>
    <origin xyz="0 0 0"/>
    <axis xyz="0 0 1"/>
  </joint>
  <joint name="coupler" type="continuous">
    <parent link="crank"/>
    <child link="coupler"/>
    <origin xyz="0.2 0 0"/>
    <axis xyz="0 0 1"/>
  </joint>
  <joint name="rocker" type="continuous">
    <parent link="world"/>
    <child link="rocker"/>
    <origin xyz="0.5 0 0"/>
    <axis xyz="0 0 1"/>
  </joint>
</robot>
