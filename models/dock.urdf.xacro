<?xml version="1.0"?>
<!-- Astrobee's dock. The berths' places are NASA's. The shapes are ours: a back plate, and for each berth four guides
     that flare by 25° and leave the robot's body 1.5 mm on each side. -->
<robot name="dock" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:property name="seat" value="0.0398"/>
  <xacro:property name="flare" value="${25 * pi / 180}"/>
  <xacro:property name="long" value="0.05"/>
  <xacro:property name="thick" value="0.01"/>

  <xacro:macro name="guide" params="y roll">
    <xacro:property name="out" value="${0.1615 + long / 2 * sin(flare) + thick / 2 * cos(flare)}"/>
    <collision>
      <origin xyz="${seat + long / 2 * cos(flare) - thick / 2 * sin(flare)} ${y - out * sin(roll)} ${out * cos(roll)}"
              rpy="${roll} ${-flare * cos(roll)} ${-flare * sin(roll)}"/>
      <geometry><box size="${long} 0.24 ${thick}"/></geometry>
    </collision>
  </xacro:macro>

  <xacro:macro name="guides" params="y">
    <xacro:guide y="${y}" roll="0"/>
    <xacro:guide y="${y}" roll="${pi / 2}"/>
    <xacro:guide y="${y}" roll="${pi}"/>
    <xacro:guide y="${y}" roll="${-pi / 2}"/>
  </xacro:macro>

  <link name="body">
    <collision>
      <origin xyz="${seat - 0.07} 0 0"/>
      <geometry><box size="0.14 0.92 0.42"/></geometry>
    </collision>
    <xacro:guides y="0.254"/>
    <xacro:guides y="-0.254"/>
  </link>
</robot>
