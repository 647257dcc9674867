std_msgs/Header header
CoilState[] coils
