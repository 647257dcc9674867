# On /contact_points: for each pair that touched during the tick that ends at the stamp, its points when the force was
# greatest. On /contact_substeps: the points at the instant of the stamp.
std_msgs/Header header
ContactPoint[] points
