<?xml version="1.0"?>
<!-- A chain along x whose joints are untwisted and in line with the centres of mass. Sizes are ours. -->
<robot name="chain" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="links" default="5"/>
  <xacro:property name="count" value="$(arg links)"/>
  <link name="link_0"/>
  <xacro:macro name="links_from" params="number">
    <link name="link_${number}">
      <inertial>
        <origin xyz="0.1 0 0"/>
        <mass value="1"/>
        <inertia ixx="0.0004" ixy="0" ixz="0" iyy="0.0035" iyz="0" izz="0.0035"/>
      </inertial>
    </link>
    <joint name="joint_${number}" type="continuous">
      <parent link="link_${number - 1}"/>
      <child link="link_${number}"/>
      <origin xyz="${0.2 if number > 1 else 0} 0 0"/>
      <axis xyz="0 1 0"/>
    </joint>
    <!-- Each number leads to two more, since the time that a macro takes grows with its depth. -->
    <xacro:if value="${count >= 2 * number}">
      <xacro:links_from number="${2 * number}"/>
    </xacro:if>
    <xacro:if value="${count > 2 * number}">
      <xacro:links_from number="${2 * number + 1}"/>
    </xacro:if>
  </xacro:macro>
  <xacro:links_from number="1"/>
</robot>
