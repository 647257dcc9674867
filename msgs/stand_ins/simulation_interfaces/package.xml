<?xml version="1.0"?>
<package format="3">
  <name>simulation_interfaces</name>
  <version>0.1.0</version>
  <description>The types of simulation_interfaces 1.5 that Lodestone uses, for a ROS that lacks the package.</description>
  <maintainer email="maintainers@lodestone.example">Lodestone maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>geometry_msgs</depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
