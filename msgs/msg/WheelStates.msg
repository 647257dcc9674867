std_msgs/Header header
float64[] momentum          # N·m·s, about each wheel's axis
float64[] torque            # N·m, on each wheel in the tick that starts at the stamp; the body feels the opposite
bool clipped                # by a limit of torque or momentum
