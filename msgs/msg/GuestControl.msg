# A guest's command to a robot, at one of three levels.
uint8 WRENCH=0
uint8 SETPOINT=1
uint8 NOZZLES=2
uint8 FLAPS=3               # as NOZZLES, but the impellers keep the flight mode's speed

string body
uint8 level
geometry_msgs/Wrench wrench # body axes, about the centre of mass
ControlState setpoint
PmcGoal[] nozzles
