<?xml version="1.0"?>
<!-- The walls of the Japanese module, in the station's frame. They are ours: flat plates 5 cm outside NASA's keep-in
     zones. The hatch is open at its far end. -->
<robot name="jem" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:property name="gap" value="0.05"/>
  <xacro:property name="thick" value="0.1"/>

  <xacro:macro name="plate" params="x1 y1 z1 x2 y2 z2">
    <collision>
      <origin xyz="${(x1 + x2) / 2} ${(y1 + y2) / 2} ${(z1 + z2) / 2}"/>
      <geometry><box size="${x2 - x1} ${y2 - y1} ${z2 - z1}"/></geometry>
    </collision>
    <visual>
      <origin xyz="${(x1 + x2) / 2} ${(y1 + y2) / 2} ${(z1 + z2) / 2}"/>
      <geometry><box size="${x2 - x1} ${y2 - y1} ${z2 - z1}"/></geometry>
      <material name="glass"><color rgba="0.7 0.75 0.85 0.04"/></material>
    </visual>
  </xacro:macro>

  <!-- Four plates round a passage along y, each `wide` across. -->
  <xacro:macro name="tube" params="x1 y1 z1 x2 y2 z2 wide">
    <xacro:plate x1="${x1 - gap - wide}" x2="${x1 - gap}" y1="${y1}" y2="${y2}" z1="${z1 - gap - wide}" z2="${z2 + gap + wide}"/>
    <xacro:plate x1="${x2 + gap}" x2="${x2 + gap + wide}" y1="${y1}" y2="${y2}" z1="${z1 - gap - wide}" z2="${z2 + gap + wide}"/>
    <xacro:plate x1="${x1 - gap}" x2="${x2 + gap}" y1="${y1}" y2="${y2}" z1="${z1 - gap - wide}" z2="${z1 - gap}"/>
    <xacro:plate x1="${x1 - gap}" x2="${x2 + gap}" y1="${y1}" y2="${y2}" z1="${z2 + gap}" z2="${z2 + gap + wide}"/>
  </xacro:macro>

  <link name="body">
    <!-- The dock end, its far wall, and the two steps to the narrower cabin. -->
    <xacro:tube x1="9.536" y1="-11.686" z1="3.751" x2="12.336" y2="-9.186" z2="5.951" wide="${thick}"/>
    <xacro:plate x1="9.386" x2="12.486" y1="-11.786" y2="-11.686" z1="3.601" z2="6.101"/>
    <xacro:plate x1="9.386" x2="9.709" y1="-9.186" y2="-9.086" z1="3.601" z2="6.101"/>
    <xacro:plate x1="12.145" x2="12.486" y1="-9.186" y2="-9.086" z1="3.601" z2="6.101"/>
    <!-- The cabin, and the hatch, whose thick walls close the cabin's other end. -->
    <xacro:tube x1="9.859" y1="-9.186" z1="3.783" x2="11.995" y2="-2.703" z2="5.918" wide="${thick}"/>
    <xacro:tube x1="10.275" y1="-2.703" z1="4.191" x2="11.596" y2="-1.836" z2="5.512" wide="0.52"/>
  </link>
</robot>
