<?xml version="1.0"?>
<!-- The RINGS vehicle, free only to turn about z through its centre of mass. -->
<robot name="rings_on_hinge">
  <link name="world"/>
  <link name="rings">
    <inertial>
      <mass value="24.578"/>
      <inertia ixx="0.999" ixy="0.045" ixz="0.198" iyy="1.079" iyz="0.129" izz="0.711"/>
    </inertial>
    <visual>
      <geometry><box size="0.319 0.319 0.320"/></geometry>
    </visual>
  </link>
  <joint name="mount" type="continuous">
    <parent link="world"/>
    <child link="rings"/>
    <origin xyz="0 0 0"/>
    <axis xyz="0 0 1"/>
  </joint>
</robot>
