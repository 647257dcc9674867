# A load from a guest's force model, for one tick.
string body
string link                 # it acts at that link's origin; if empty, at the root link's centre of mass
geometry_msgs/Wrench wrench
bool in_body_axes           # or else in the world's
