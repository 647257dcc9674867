# What passed between bodies during the tick that ends at the stamp, measured on the sub-steps.
std_msgs/Header header
PairLoad[] pairs
LatchHold[] holds           # the latches that are closed at its end
SensorLoad[] sensors        # those that bore any load
