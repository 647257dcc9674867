# What the allocator asks of the propulsion, on hw/pmc/command. Field names are Astrobee's.
std_msgs/Header header
PmcGoal[] goals             # one for each impeller, and then one for any thrusters
