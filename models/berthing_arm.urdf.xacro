<?xml version="1.0"?>
<!-- A six-joint arm of the size of the Shuttle's. Every figure is ours. With its joints at zero it lies along x. -->
<robot name="berthing_arm" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <link name="body"/>

  <xacro:macro name="tube" params="name mass length joint parent at axis">
    <link name="${name}">
      <inertial>
        <origin xyz="${length / 2} 0 0"/>
        <mass value="${mass}"/>
        <inertia ixx="${mass * 0.03}" iyy="${mass * (0.015 + length * length / 12)}"
                 izz="${mass * (0.015 + length * length / 12)}" ixy="0" ixz="0" iyz="0"/>
      </inertial>
      <visual>
        <origin xyz="${length / 2} 0 0" rpy="0 ${pi / 2} 0"/>
        <geometry><cylinder radius="0.17" length="${length}"/></geometry>
      </visual>
    </link>
    <joint name="${joint}" type="revolute">
      <parent link="${parent}"/>
      <child link="${name}"/>
      <origin xyz="${at} 0 0"/>
      <axis xyz="${axis}"/>
      <limit lower="-2.8" upper="2.8" effort="2500" velocity="0.07"/>
    </joint>
  </xacro:macro>

  <xacro:macro name="end" params="name parent at">
    <link name="${name}"/>
    <joint name="${name}" type="fixed">
      <parent link="${parent}"/>
      <child link="${name}"/>
      <origin xyz="${at} 0 0"/>
    </joint>
  </xacro:macro>

  <xacro:tube name="shoulder" mass="30" length="0.3" joint="shoulder_yaw" parent="body" at="0" axis="0 0 1"/>
  <xacro:tube name="upper_boom" mass="100" length="6.4" joint="shoulder_pitch" parent="shoulder" at="0.3" axis="0 1 0"/>
  <xacro:end name="upper_end" parent="upper_boom" at="6.4"/>
  <xacro:tube name="lower_boom" mass="100" length="6.4" joint="elbow" parent="upper_end" at="0" axis="0 1 0"/>
  <xacro:end name="lower_end" parent="lower_boom" at="6.4"/>
  <xacro:tube name="wrist" mass="20" length="0.5" joint="wrist_pitch" parent="lower_end" at="0" axis="0 1 0"/>
  <xacro:tube name="hand" mass="40" length="0.5" joint="wrist_yaw" parent="wrist" at="0.5" axis="0 0 1"/>
  <xacro:tube name="effector" mass="50" length="0.5" joint="wrist_roll" parent="hand" at="0.5" axis="1 0 0"/>
  <xacro:end name="tip" parent="effector" at="0.5"/>
</robot>
