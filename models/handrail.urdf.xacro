<?xml version="1.0"?>
<!-- A handrail of the station, along z, on a wall at x = 0. The bar's section and its lengths, 8.5, 21.5, 30 or 41.5
     inches, are NASA's. The posts are ours. -->
<robot name="handrail" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="inches" default="21.5"/>
  <xacro:property name="length" value="${$(arg inches) * 0.0254}"/>

  <xacro:macro name="post" params="z">
    <collision>
      <origin xyz="0.022 0 ${z}"/>
      <geometry><box size="0.044 0.019 0.02"/></geometry>
    </collision>
  </xacro:macro>

  <link name="body">
    <collision>
      <origin xyz="0.0615 0 0"/>
      <geometry><box size="0.035 0.019 ${length}"/></geometry>
    </collision>
    <xacro:post z="${length / 2 - 0.01}"/>
    <xacro:post z="${0.01 - length / 2}"/>
  </link>

  <!-- Where a robot perches: the middle of the bar, with z along it and x away from the wall. -->
  <link name="perch"/>
  <joint name="perch_joint" type="fixed">
    <parent link="body"/>
    <child link="perch"/>
    <origin xyz="0.0615 0 0"/>
  </joint>
</robot>
