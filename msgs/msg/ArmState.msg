# What a robot's arm is doing, latched on beh/arm/state. Names and numbers are Astrobee's.
int8 INITIALIZING=0
int8 UNKNOWN=1
int8 STOWED=2
int8 DEPLOYED=3
int8 SETTING=4
int8 PANNING=5
int8 TILTING=6
int8 STOWING_SETTING=7
int8 STOWING_PANNING=8
int8 STOWING_TILTING=9
int8 DEPLOYING_PANNING=10
int8 DEPLOYING_TILTING=11
int8 CALIBRATING=12

std_msgs/Header header
int8 state
string fsm_event            # the change, as "STOWED -> TILTING"
string fsm_state            # the state's name
