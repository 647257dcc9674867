# How a body on tyres moves. Its x is forward, y to the left and z up; the world's z is up.
std_msgs/Header header
float64 roll                # rad, positive with the left side up
float64 pitch               # rad, positive with the nose down
float64 side_slip           # rad, from the heading to the velocity
float64 yaw_rate            # rad/s
float64 speed               # m/s, along the heading
geometry_msgs/Vector3 accel # m/s², level: ahead, to the left, and up. The mean of the last tick
