<?xml version="1.0"?>
<!-- A latch of two sprung fingers, for a pin that lies along y and comes down z. Every figure is ours. -->
<robot name="finger_latch" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <link name="body"/>

  <!-- It rests 15° below level, pointing inward, and folds down as its joint turns. -->
  <xacro:macro name="finger" params="name side">
    <link name="${name}">
      <inertial>
        <origin xyz="0.03 0 0"/>
        <mass value="0.1"/>
        <inertia ixx="1e-6" iyy="4.1e-4" izz="4.1e-4" ixy="0" ixz="0" iyz="0"/>
      </inertial>
    </link>
    <joint name="${name}" type="revolute">
      <parent link="body"/>
      <child link="${name}"/>
      <origin xyz="${-side * 0.063} 0 0.075" rpy="0 ${15 * pi / 180} ${(1 - side) * pi / 2}"/>
      <axis xyz="0 1 0"/>
      <limit lower="0" upper="1.5" effort="1" velocity="10"/>
    </joint>
  </xacro:macro>

  <xacro:finger name="left_finger" side="1"/>
  <xacro:finger name="right_finger" side="-1"/>
</robot>
