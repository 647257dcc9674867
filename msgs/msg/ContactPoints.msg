# For each pair that touched during the tick that ends at the stamp: its points when the force was greatest.
std_msgs/Header header
ContactPoint[] points
