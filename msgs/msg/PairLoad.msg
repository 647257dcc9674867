string[2] bodies
float64 peak_force_n
geometry_msgs/Vector3 impulse # N·s on the second body, in world axes, friction included
