<?xml version="1.0"?>
<!-- The passive half of the Common Berthing Mechanism, on a module. Every figure is ours. Its face is at x = 0 and looks
     along −x, so the halves are seated when their frames coincide. -->
<robot name="cbm_passive" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <link name="body">
    <inertial>
      <origin xyz="3.5 0 0"/>
      <mass value="10000"/>
      <inertia ixx="24200" iyy="52933" izz="52933" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="3.85 0 0" rpy="0 ${pi / 2} 0"/>
      <geometry><cylinder radius="2.2" length="6.9"/></geometry>
    </visual>
  </link>

  <!-- A plate beside the bumper, which flares by 20° to take it from 5 cm off. -->
  <xacro:macro name="follower" params="side">
    <collision>
      <origin xyz="0.1 1.1 ${side * 0.06}"/>
      <geometry><box size="0.1 0.14 0.02"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.0034 1.1 ${side * 0.0776}" rpy="0 ${side * 20 * pi / 180} 0"/>
      <geometry><box size="0.1064 0.14 0.02"/></geometry>
    </collision>
  </xacro:macro>

  <xacro:macro name="quarter" params="n">
    <link name="quarter${n}">
      <!-- The lip that a latch pulls on. -->
      <collision>
        <origin xyz="-0.11 0.8075 0"/>
        <geometry><box size="0.02 0.045 0.06"/></geometry>
      </collision>
      <xacro:follower side="1"/>
      <xacro:follower side="-1"/>
    </link>
    <joint name="quarter${n}" type="fixed">
      <parent link="body"/>
      <child link="quarter${n}"/>
      <origin rpy="${(n - 1) * pi / 2} 0 0"/>
    </joint>
  </xacro:macro>

  <xacro:quarter n="1"/>
  <xacro:quarter n="2"/>
  <xacro:quarter n="3"/>
  <xacro:quarter n="4"/>
</robot>
