# Where two bodies press on each other, in the world frame.
string[2] bodies
geometry_msgs/Point position
geometry_msgs/Vector3 force # N, on the second body
geometry_msgs/Vector3 normal # the direction in which the second body is pushed
float64 depth_m
