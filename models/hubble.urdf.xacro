<?xml version="1.0"?>
<!-- The Hubble telescope with its three berthing pins, whose plane holds the origin. Its mass is public; the rest is ours. -->
<robot name="hubble" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <link name="body">
    <inertial>
      <origin xyz="5 0 0"/>
      <mass value="11110"/>
      <inertia ixx="36000" iyy="87000" izz="94000" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="6.8 0 0" rpy="0 ${pi / 2} 0"/>
      <geometry><cylinder radius="2.1" length="13"/></geometry>
    </visual>
  </link>

  <link name="interface"/>
  <joint name="interface" type="fixed">
    <parent link="body"/>
    <child link="interface"/>
  </joint>

  <!-- Its frame has y radial, as a latch's seat has. -->
  <xacro:macro name="pin" params="n degrees">
    <xacro:property name="angle" value="${degrees * pi / 180}"/>
    <link name="pin${n}">
      <collision>
        <origin rpy="${pi / 2} 0 0"/>
        <geometry><cylinder radius="0.01905" length="0.3" ends="round"/></geometry>
      </collision>
    </link>
    <joint name="pin${n}" type="fixed">
      <parent link="interface"/>
      <child link="pin${n}"/>
      <origin xyz="0 ${0.914 * cos(angle)} ${0.914 * sin(angle)}" rpy="${angle} 0 0"/>
    </joint>
  </xacro:macro>

  <xacro:pin n="1" degrees="90"/>
  <xacro:pin n="2" degrees="210"/>
  <xacro:pin n="3" degrees="330"/>
</robot>
