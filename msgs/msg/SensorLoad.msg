# The least and the greatest of each component during one tick, in the sensor's frame.
string body
string name
geometry_msgs/Wrench least
geometry_msgs/Wrench most
