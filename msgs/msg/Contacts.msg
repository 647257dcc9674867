# Every pair that touched during the tick that ends at the stamp.
std_msgs/Header header
Contact[] contacts
