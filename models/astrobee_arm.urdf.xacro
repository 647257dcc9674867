<?xml version="1.0"?>
<!-- Astrobee with its perching arm. Masses, sizes, joints and limits are NASA's. Each link's inertia and
     centre of mass are ours, those of an even box, since NASA's are placeholders. -->
<robot name="astrobee_arm" xmlns:xacro="http://www.ros.org/wiki/xacro">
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

  <xacro:macro name="box_link" params="name mass x y z centre">
    <link name="top_aft_${name}">
      <inertial>
        <origin xyz="${centre}"/>
        <mass value="${mass}"/>
        <inertia ixx="${mass * (y*y + z*z) / 12}" iyy="${mass * (x*x + z*z) / 12}" izz="${mass * (x*x + y*y) / 12}"
                 ixy="0" ixz="0" iyz="0"/>
      </inertial>
      <collision>
        <origin xyz="${centre}"/>
        <geometry><box size="${x} ${y} ${z}"/></geometry>
      </collision>
    </link>
  </xacro:macro>

  <xacro:macro name="hinge" params="name parent xyz pitch:=0 axis:='0 0 1' lower upper effort follows:=0 times:=1 plus:=0">
    <joint name="top_aft_${name}_joint" type="revolute">
      <parent link="top_aft_${parent}"/>
      <child link="top_aft_${name}"/>
      <origin xyz="${xyz}" rpy="0 ${pitch} 0"/>
      <axis xyz="${axis}"/>
      <limit lower="${lower}" upper="${upper}" effort="${effort}" velocity="0.12"/>
      <xacro:if value="${follows}">
        <mimic joint="top_aft_gripper_left_proximal_joint" multiplier="${times}" offset="${plus}"/>
      </xacro:if>
    </joint>
  </xacro:macro>

  <xacro:box_link name="base" mass="0.3078" x="0.090" y="0.152" z="0.076" centre="0.1 0 0.05"/>
  <joint name="top_aft_base_joint" type="fixed">
    <parent link="body"/>
    <child link="top_aft_base"/>
    <origin xyz="-0.01 0 -0.065" rpy="0 ${pi} 0"/>
  </joint>

  <xacro:box_link name="arm_proximal" mass="0.1623" x="0.123" y="0.068" z="0.042" centre="-0.05 0 0"/>
  <xacro:hinge name="arm_proximal" parent="base" xyz="0.11945 0 0.065" pitch="${pi / 2}" axis="0 -1 0"
               lower="-2.0944" upper="1.5708" effort="1"/>
  <xacro:box_link name="arm_distal" mass="0.1033" x="0.075" y="0.070" z="0.087" centre="-0.015 0 -0.025"/>
  <xacro:hinge name="arm_distal" parent="arm_proximal" xyz="-0.1 0 0" lower="-1.5708" upper="1.5708" effort="1"/>

  <!-- Ours: where the fingers hold a handrail, with z along its bar. -->
  <link name="top_aft_grasp"/>
  <joint name="top_aft_grasp_joint" type="fixed">
    <parent link="top_aft_arm_distal"/>
    <child link="top_aft_grasp"/>
    <origin xyz="-0.08655 0 -0.0497"/>
  </joint>

  <!-- One motor works the gripper, so three joints follow the first. -->
  <xacro:box_link name="gripper_left_proximal" mass="0.04" x="0.068" y="0.022" z="0.025" centre="-0.025 0 0"/>
  <xacro:hinge name="gripper_left_proximal" parent="arm_distal" xyz="-0.039 -0.010 -0.0497"
               lower="0.3491" upper="0.6981" effort="0.1"/>
  <xacro:box_link name="gripper_left_distal" mass="0.0116" x="0.057" y="0.022" z="0.025" centre="-0.0285 0 0"/>
  <xacro:hinge name="gripper_left_distal" parent="gripper_left_proximal" xyz="-0.05 0 0"
               lower="-1.2217" upper="-0.6981" effort="0.1" follows="1" times="1.5" plus="-1.7453"/>
  <xacro:box_link name="gripper_right_proximal" mass="0.04" x="0.068" y="0.022" z="0.025" centre="-0.025 0 0"/>
  <xacro:hinge name="gripper_right_proximal" parent="arm_distal" xyz="-0.039 0.010 -0.0497"
               lower="-0.6981" upper="-0.3491" effort="0.1" follows="1" times="-1"/>
  <xacro:box_link name="gripper_right_distal" mass="0.02285" x="0.057" y="0.022" z="0.025" centre="-0.0285 0 0"/>
  <xacro:hinge name="gripper_right_distal" parent="gripper_right_proximal" xyz="-0.05 0 0"
               lower="0.6981" upper="1.2217" effort="0.1" follows="1" times="-1.5" plus="1.7453"/>
</robot>
