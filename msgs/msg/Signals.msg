# The signals that a scenario names, at the stamp.
std_msgs/Header header
string[] name
float64[] value             # NaN where there is nothing to measure
string state                # of the scenario's own; empty if it has none
