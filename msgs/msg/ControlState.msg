# One point of a trajectory. Linear parts are in world axes, angular parts in body axes.
builtin_interfaces/Time when
geometry_msgs/Pose pose
geometry_msgs/Twist twist
geometry_msgs/Twist accel
