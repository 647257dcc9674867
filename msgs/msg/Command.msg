# A change made from outside the physics. The stamp is that of the tick that took it.
std_msgs/Header header
uint32 format_version       # of the JSON
uint64 tick
bool scripted               # from the scenario's script, not from the live graph
string json
