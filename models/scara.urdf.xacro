<?xml version="1.0"?>
<!-- The SCARA arm and compliant gripper of Dalla Vecchia's study. The chain of joints is the paper's; it gives no sizes
     or masses, so those are ours. The pallets' top is z = 0, and with the quill at 0 its tip is 0.3 m above that. -->
<robot name="scara" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="block" params="name mass x y z centre:='0 0 0'">
    <link name="${name}">
      <inertial>
        <origin xyz="${centre}"/>
        <mass value="${mass}"/>
        <inertia ixx="${mass * (y*y + z*z) / 12}" iyy="${mass * (x*x + z*z) / 12}" izz="${mass * (x*x + y*y) / 12}"
                 ixy="0" ixz="0" iyz="0"/>
      </inertial>
      <visual>
        <origin xyz="${centre}"/>
        <geometry><box size="${x} ${y} ${z}"/></geometry>
      </visual>
    </link>
  </xacro:macro>

  <xacro:macro name="axis" params="name type:=revolute parent child xyz:='0 0 0' yaw:=0 along:='0 0 1' lower upper">
    <joint name="${name}" type="${type}">
      <parent link="${parent}"/>
      <child link="${child}"/>
      <origin xyz="${xyz}" rpy="0 0 ${yaw}"/>
      <axis xyz="${along}"/>
      <limit lower="${lower}" upper="${upper}" effort="500" velocity="10"/>
    </joint>
  </xacro:macro>

  <xacro:block name="column" mass="12" x="0.12" y="0.12" z="0.45" centre="0 0 0.225"/>
  <xacro:block name="upper_arm" mass="3" x="0.2" y="0.08" z="0.05" centre="0.0625 0 0.025"/>
  <xacro:axis name="shoulder" parent="column" child="upper_arm" xyz="0 0 0.45" lower="-2.705" upper="2.705"/>
  <xacro:block name="forearm" mass="4" x="0.3" y="0.08" z="0.06" centre="0.1125 0 0.03"/>
  <xacro:axis name="elbow" parent="upper_arm" child="forearm" xyz="0.125 0 0.05" lower="-2.531" upper="2.531"/>
  <xacro:block name="quill_slide" mass="0.2" x="0.03" y="0.03" z="0.02" centre="0 0 0.45"/>
  <xacro:axis name="lift" type="prismatic" parent="forearm" child="quill_slide" xyz="0.225 0 -0.2" lower="-0.2" upper="0"/>
  <xacro:block name="quill" mass="0.8" x="0.02" y="0.02" z="0.44" centre="0 0 0.22"/>
  <xacro:axis name="turn" parent="quill_slide" child="quill" lower="${-2 * pi}" upper="${2 * pi}"/>

  <xacro:block name="pivot" mass="0.05" x="0.03" y="0.03" z="0.02"/>
  <xacro:axis name="pivot" parent="quill" child="pivot" along="0 1 0" lower="-0.6" upper="0.6"/>
  <xacro:block name="tool_base" mass="0.2" x="0.16" y="0.03" z="0.02" centre="0 0 -0.02"/>
  <xacro:axis name="tool_base" parent="pivot" child="tool_base" lower="-1.5" upper="1.5"/>

  <xacro:macro name="ball" params="y z">
    <collision>
      <origin xyz="0 ${y} ${z}"/>
      <geometry><sphere radius="0.008"/></geometry>
    </collision>
  </xacro:macro>

  <!-- Its +x points at the other jaw. Open, the studs' tips are 0.11 m apart. -->
  <xacro:macro name="jaw" params="name side">
    <xacro:block name="${name}_holder" mass="0.05" x="0.012" y="0.02" z="0.04" centre="0 0 0.03"/>
    <xacro:axis name="${name}_holder" type="prismatic" parent="tool_base" child="${name}_holder" along="1 0 0"
                xyz="${-side * 0.063} 0 -0.08" yaw="${(1 - side) * pi / 2}" lower="0" upper="0.05"/>
    <link name="${name}_pad">
      <inertial>
        <mass value="0.03"/>
        <inertia ixx="5.7e-6" iyy="2.3e-6" izz="4.6e-6" ixy="0" ixz="0" iyz="0"/>
      </inertial>
      <xacro:ball y="0.012" z="0.005"/>
      <xacro:ball y="-0.012" z="0.005"/>
      <xacro:ball y="0.012" z="-0.005"/>
      <xacro:ball y="-0.012" z="-0.005"/>
    </link>
    <xacro:axis name="${name}_pad" parent="${name}_holder" child="${name}_pad" lower="-1" upper="1"/>
    <link name="${name}_guide">
      <inertial>
        <mass value="0.017"/>
        <inertia ixx="4.352e-7" iyy="4.352e-7" izz="4.352e-7" ixy="0" ixz="0" iyz="0"/>
      </inertial>
      <xacro:ball y="0" z="0"/>
    </link>
    <!-- URDF has no ball joint, so scara.yaml makes this one. -->
    <joint name="${name}_guide" type="continuous">
      <parent link="${name}_pad"/>
      <child link="${name}_guide"/>
      <origin xyz="-0.0005 0 -0.03"/>
    </joint>
  </xacro:macro>

  <xacro:jaw name="left" side="1"/>
  <xacro:jaw name="right" side="-1"/>
</robot>
