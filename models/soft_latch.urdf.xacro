<?xml version="1.0"?>
<!-- The latches of Hubble's soft capture mechanism; soft_latch.yaml has their guides. The paper gives no sizes or
     masses, so all are ours. Pins come down x. A seat's frame is at a seated pin's centre, with y radial. -->
<robot name="soft_latch" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="latches" default="1"/>
  <xacro:arg name="fingers" default="1"/>
  <!-- Boxes that a pin touches if it lies over a guide's flat top, to screen starts by. -->
  <xacro:arg name="screen" default="0"/>

  <link name="body">
    <visual>
      <origin xyz="-0.16 0 0" rpy="0 ${pi / 2} 0"/>
      <geometry><cylinder radius="1.1" length="0.1"/></geometry>
    </visual>
  </link>

  <xacro:macro name="weld" params="parent child xyz:='0 0 0'">
    <joint name="${child}" type="fixed">
      <parent link="${parent}"/>
      <child link="${child}"/>
      <origin xyz="${xyz}"/>
    </joint>
  </xacro:macro>

  <link name="deck"/>
  <xacro:weld parent="body" child="deck"/>

  <xacro:macro name="tine" params="y">
    <collision>
      <origin xyz="0.03 ${y} 0" rpy="0 ${pi / 2} 0"/>
      <geometry><cylinder radius="0.003" length="0.06" ends="round"/></geometry>
    </collision>
  </xacro:macro>

  <!-- It rests 15° below level, pointing inward, and folds down as its joint turns. -->
  <xacro:macro name="finger" params="name seat side spread">
    <link name="${name}">
      <inertial>
        <origin xyz="0.03 0 0"/>
        <mass value="0.4"/>
        <inertia ixx="1e-5" iyy="1.4e-4" izz="1.4e-4" ixy="0" ixz="0" iyz="0"/>
      </inertial>
      <xacro:if value="$(arg fingers)">
        <xacro:tine y="${spread}"/>
        <xacro:tine y="${-spread}"/>
      </xacro:if>
    </link>
    <joint name="${name}" type="revolute">
      <parent link="${seat}"/>
      <child link="${name}"/>
      <origin xyz="0.075 0 ${side * 0.063}" rpy="0 ${side * 105 * pi / 180} 0"/>
      <axis xyz="0 ${side} 0"/>
      <limit lower="0" upper="1.5" effort="1" velocity="10"/>
    </joint>
  </xacro:macro>

  <xacro:macro name="wing" params="side">
    <collision>
      <origin xyz="0.11616 0 ${side * 0.2585}"/>
      <geometry><cylinder radius="0.005" length="0.245" ends="round"/></geometry>
    </collision>
    <xacro:if value="$(arg screen)">
      <collision>
        <origin xyz="0.26 0 ${side * 0.25005}"/>
        <geometry><box size="0.28 0.04 0.3"/></geometry>
      </collision>
    </xacro:if>
  </xacro:macro>

  <xacro:macro name="latch" params="n degrees">
    <xacro:property name="angle" value="${degrees * pi / 180}"/>
    <link name="slide${n}"/>
    <joint name="axial${n}" type="prismatic">
      <parent link="deck"/>
      <child link="slide${n}"/>
      <origin xyz="-0.1 ${0.914 * cos(angle)} ${0.914 * sin(angle)}" rpy="${angle} 0 0"/>
      <axis xyz="1 0 0"/>
      <limit lower="-0.05" upper="0.05" effort="0" velocity="0"/>
    </joint>
    <link name="mount${n}">
      <inertial>
        <mass value="5"/>
        <inertia ixx="0.05" iyy="0.05" izz="0.05" ixy="0" ixz="0" iyz="0"/>
      </inertial>
    </link>
    <joint name="lateral${n}" type="continuous">
      <parent link="slide${n}"/>
      <child link="mount${n}"/>
      <axis xyz="0 1 0"/>
    </joint>
    <link name="seat${n}"/>
    <xacro:weld parent="mount${n}" child="seat${n}" xyz="0.1 0 0"/>
    <link name="extension${n}">
      <xacro:wing side="1"/>
      <xacro:wing side="-1"/>
    </link>
    <xacro:weld parent="seat${n}" child="extension${n}"/>
    <xacro:finger name="finger${n}_single" seat="seat${n}" side="1" spread="0.004"/>
    <xacro:finger name="finger${n}_double" seat="seat${n}" side="-1" spread="0.012"/>
  </xacro:macro>

  <xacro:latch n="1" degrees="90"/>
  <xacro:if value="${$(arg latches) == 3}">
    <xacro:latch n="2" degrees="210"/>
    <xacro:latch n="3" degrees="330"/>
  </xacro:if>
</robot>
