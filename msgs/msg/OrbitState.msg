# Where the world's origin is on its orbit. Positions are from the Earth's centre.
std_msgs/Header header
geometry_msgs/Pose pose             # m; the world's frame in the inertial axes of the GCRS (J2000)
geometry_msgs/Twist twist           # m/s and rad/s, in those axes
geometry_msgs/Point earth_fixed     # m, in the axes that turn with the Earth (ITRS)
float64 altitude                    # m
