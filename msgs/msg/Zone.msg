# A box along the world's axes. Field names and numbers are Astrobee's.
uint8 KEEPOUT=0
uint8 KEEPIN=1
uint8 CLUTTER=2             # only marks a place; it does not block

string name
int32 index                 # tells boxes of one name apart
uint8 type
geometry_msgs/Vector3 min   # m, any corner
geometry_msgs/Vector3 max   # m, the opposite one
