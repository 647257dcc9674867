# Where two bodies press on each other, in the world frame.
string[2] bodies
geometry_msgs/Point position
geometry_msgs/Vector3 force # N, on the second body
