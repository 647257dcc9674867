# What the controller asks of the allocator, on gnc/ctl/command. Field names and numbers are Astrobee's.
std_msgs/Header header
geometry_msgs/Wrench wrench                     # body axes, about the centre of mass
geometry_msgs/Vector3 accel                     # m/s², body axes
geometry_msgs/Vector3 alpha                     # rad/s², body axes
uint8 status                                    # the same as control_mode
geometry_msgs/Vector3 position_error            # m, world axes
geometry_msgs/Vector3 position_error_integrated # m/s², the integral term
geometry_msgs/Vector3 attitude_error            # the vector part of the error quaternion
geometry_msgs/Vector3 attitude_error_integrated # rad/s², the integral term
float32 attitude_error_mag                      # rad
uint8 control_mode                              # 0 idle, 1 stopping, 2 tracking, 3 stopped
