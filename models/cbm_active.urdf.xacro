<?xml version="1.0"?>
<!-- The active half of the Common Berthing Mechanism, on a station. The paper names its parts; every figure is ours.
     Its face is at x = 0 and looks along +x. A quarter's frame has y radial. -->
<robot name="cbm_active" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <link name="body">
    <inertial>
      <origin xyz="-10 0 0"/>
      <mass value="100000"/>
      <inertia ixx="242000" iyy="3454333" izz="3454333" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-10.2 0 0" rpy="0 ${pi / 2} 0"/>
      <geometry><cylinder radius="2.2" length="20"/></geometry>
    </visual>
  </link>

  <xacro:macro name="ball" params="x rho degrees radius">
    <collision>
      <origin xyz="${x} ${rho * cos(degrees * pi / 180)} ${rho * sin(degrees * pi / 180)}"/>
      <geometry><sphere radius="${radius}"/></geometry>
    </collision>
  </xacro:macro>

  <xacro:macro name="bar" params="name parent xyz length">
    <joint name="${name}" type="continuous">
      <parent link="${parent}"/>
      <child link="${name}"/>
      <origin xyz="${xyz}"/>
      <axis xyz="0 0 -1"/>
    </joint>
    <link name="${name}">
      <inertial>
        <origin xyz="${length / 2} 0 0"/>
        <mass value="1"/>
        <inertia ixx="1e-4" iyy="${length * length / 12}" izz="${length * length / 12}" ixy="0" ixz="0" iyz="0"/>
      </inertial>
      <visual>
        <origin xyz="${length / 2} 0 0"/>
        <geometry><box size="${length} 0.008 0.02"/></geometry>
      </visual>
      <xacro:if value="${length > 0.15}">
        <xacro:ball x="${length}" rho="0" degrees="0" radius="0.005"/>
      </xacro:if>
    </link>
  </xacro:macro>

  <xacro:macro name="quarter" params="n">
    <link name="quarter${n}">
      <!-- The ring's face, and the duckhead bumper. -->
      <xacro:ball x="-0.01" rho="0.96" degrees="11.25" radius="0.01"/>
      <xacro:ball x="-0.01" rho="0.96" degrees="33.75" radius="0.01"/>
      <xacro:ball x="-0.01" rho="0.96" degrees="56.25" radius="0.01"/>
      <xacro:ball x="-0.01" rho="0.96" degrees="78.75" radius="0.01"/>
      <xacro:ball x="0.1" rho="1.1" degrees="0" radius="0.03"/>
    </link>
    <joint name="quarter${n}" type="fixed">
      <parent link="body"/>
      <child link="quarter${n}"/>
      <origin rpy="${(n - 1) * pi / 2} 0 0"/>
    </joint>

    <link name="plunger${n}">
      <inertial>
        <mass value="5"/>
        <inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/>
      </inertial>
      <xacro:ball x="0.01" rho="0.96" degrees="22.5" radius="0.01"/>
    </link>
    <joint name="plunger${n}" type="prismatic">
      <parent link="quarter${n}"/>
      <child link="plunger${n}"/>
      <axis xyz="-1 0 0"/>
      <limit lower="-0.01" upper="0.03" effort="0" velocity="0"/>
    </joint>

    <!-- Hoeken's linkage: the coupler's tip reaches over the lip, and then pulls straight. -->
    <xacro:bar name="crank${n}" parent="quarter${n}" xyz="-0.095 0.96 0" length="0.04"/>
    <xacro:bar name="coupler${n}" parent="crank${n}" xyz="0.04 0 0" length="0.2"/>
    <xacro:bar name="rocker${n}" parent="quarter${n}" xyz="-0.015 0.96 0" length="0.1"/>
  </xacro:macro>

  <xacro:quarter n="1"/>
  <xacro:quarter n="2"/>
  <xacro:quarter n="3"/>
  <xacro:quarter n="4"/>
</robot>
