# The Sun's light at a body in orbit, in the middle of the tick that starts at the stamp.
std_msgs/Header header
geometry_msgs/Vector3 direction     # to the Sun, in world axes
float64 visible             # the share of the Sun's disc that the Earth does not hide: 0 in eclipse
float64 solar_power         # W, from its solar cells
