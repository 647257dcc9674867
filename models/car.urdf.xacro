<?xml version="1.0"?>
<!-- A car on double wishbones, and its drive train. x is forward, y to the left, z up. The structure follows
     Hahn and Toepper's paper on multiformalism models; it gives no dimensions, so every figure is ours. -->
<robot name="car" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="part" params="name parent type:=continuous xyz axis:='1 0 0' mass centre:='0 0 0' ixx iyy izz">
    <link name="${name}">
      <inertial>
        <origin xyz="${centre}"/>
        <mass value="${mass}"/>
        <inertia ixx="${ixx}" iyy="${iyy}" izz="${izz}" ixy="0" ixz="0" iyz="0"/>
      </inertial>
    </link>
    <joint name="${name}" type="${type}">
      <parent link="${parent}"/>
      <child link="${name}"/>
      <origin xyz="${xyz}"/>
      <axis xyz="${axis}"/>
    </joint>
  </xacro:macro>

  <link name="body">
    <inertial>
      <mass value="1100"/>
      <inertia ixx="420" iyy="1600" izz="1750" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="-0.15 0 0.2"/>
      <geometry><box size="4.3 1.75 1.1"/></geometry>
    </collision>
    <!-- Clear, so that the suspension and the drive train show. -->
    <visual>
      <origin xyz="-0.15 0 0.2"/>
      <geometry><box size="4.3 1.75 1.1"/></geometry>
      <material name="glass"><color rgba="0.5 0.7 0.95 0.2"/></material>
    </visual>
  </link>

  <!-- car.yaml joins each upper arm to its carrier, and makes the front carriers' joints cardans. -->
  <xacro:macro name="corner" params="at x side">
    <xacro:part name="lower_arm_${at}" parent="body" xyz="${x} ${0.35 * side} -0.38"
                mass="4" centre="0 ${0.19 * side} 0" ixx="0.05" iyy="0.03" izz="0.08"/>
    <xacro:part name="carrier_${at}" parent="lower_arm_${at}" xyz="0 ${0.38 * side} 0"
                mass="12" centre="0 0 0.13" ixx="0.12" iyy="0.12" izz="0.06"/>
    <xacro:part name="wheel_${at}" parent="carrier_${at}" xyz="0 ${0.05 * side} 0.13" axis="0 1 0"
                mass="20" ixx="0.7" iyy="1.2" izz="0.7"/>
    <xacro:part name="upper_arm_${at}" parent="body" xyz="${x} ${0.35 * side} -0.08"
                mass="3" centre="0 ${0.19 * side} 0" ixx="0.04" iyy="0.02" izz="0.06"/>
  </xacro:macro>
  <xacro:corner at="front_left" x="1.2" side="1"/>
  <xacro:corner at="front_right" x="1.2" side="-1"/>
  <xacro:corner at="rear_left" x="-1.5" side="1"/>
  <xacro:corner at="rear_right" x="-1.5" side="-1"/>

  <!-- A differential's side gear, and the drive shaft on a cardan joint there. -->
  <xacro:macro name="half_shaft" params="at housing x z side">
    <xacro:part name="side_gear_${at}" parent="${housing}" xyz="${x} ${0.15 * side} ${z}" axis="0 1 0"
                mass="2" ixx="0.012" iyy="0.02" izz="0.012"/>
    <xacro:part name="drive_shaft_${at}" parent="side_gear_${at}" xyz="0 0 0"
                mass="4" centre="0 ${0.29 * side} 0" ixx="0.12" iyy="0.02" izz="0.12"/>
  </xacro:macro>

  <xacro:part name="engine" parent="body" type="floating" xyz="1 0 -0.15" mass="135" ixx="6" iyy="12" izz="10"/>
  <xacro:part name="crankshaft" parent="engine" xyz="0.1 0 0" mass="20" ixx="0.2" iyy="0.4" izz="0.4"/>
  <xacro:part name="gear_input" parent="engine" xyz="-0.3 0 0" mass="4" ixx="0.02" iyy="0.04" izz="0.04"/>
  <!-- The gearbox's output flange. Its inertia is counted in the cardan shaft's. -->
  <xacro:part name="gear_output" parent="engine" xyz="-0.6 0 -0.1" mass="0" ixx="0" iyy="0" izz="0"/>
  <xacro:part name="cardan_shaft" parent="gear_output" xyz="0 0 0" axis="0 1 0"
              mass="8" centre="-0.85 0 0" ixx="0.025" iyy="2" izz="2"/>
  <xacro:half_shaft at="front_left" housing="engine" x="0.2" z="-0.1" side="1"/>
  <xacro:half_shaft at="front_right" housing="engine" x="0.2" z="-0.1" side="-1"/>

  <xacro:part name="rear_axle" parent="body" type="floating" xyz="-1.5 0 -0.25" mass="25" ixx="0.5" iyy="0.4" izz="0.6"/>
  <xacro:part name="rear_pinion" parent="rear_axle" xyz="0.2 0 0" mass="2" ixx="0.015" iyy="0.01" izz="0.01"/>
  <xacro:half_shaft at="rear_left" housing="rear_axle" x="0" z="0" side="1"/>
  <xacro:half_shaft at="rear_right" housing="rear_axle" x="0" z="0" side="-1"/>
</robot>
