# A vehicle's impellers and nozzles. Nozzles are listed module by module.
std_msgs/Header header
float64[] impeller_speed    # rad/s
float64[] nozzle_opening    # 0 shut, 1 fully open
float64[] nozzle_thrust     # N
geometry_msgs/Wrench wrench # body axes, about the centre of mass
