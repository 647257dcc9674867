# A body's root link. Twists are linear in world axes and angular in body axes.
string name
geometry_msgs/Pose pose
geometry_msgs/Twist twist
geometry_msgs/Pose estimated_pose   # of a robot that flies on its filter, one tick old; otherwise the truth
geometry_msgs/Twist estimated_twist
geometry_msgs/Inertia inertia       # of the whole body as it stands, in body axes
float64[] wheel_momentum            # N·m·s
