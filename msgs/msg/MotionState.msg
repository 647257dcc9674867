# What a robot's mobility system is doing. The numbers are Astrobee's.
int8 IDLE=1                 # drifting
int8 STOPPED=2              # holding a pose
int8 STOPPING=4
int8 PREPPING=5             # waiting for the impellers
int8 CONTROLLING=9          # flying a plan

std_msgs/Header header
int8 state
string fsm_state            # the state's name
