# A MotionState without its event, as mob/progress has it.
int8 INITIALIZING=0
int8 IDLE=1                 # drifting
int8 STOPPED=2              # holding a pose
int8 IDLING=3
int8 STOPPING=4
int8 PREPPING=5             # waiting for the impellers
int8 BOOTSTRAPPING=6        # flying to a segment's start
int8 PLANNING=7             # waiting for a way past other robots
int8 PREPARING=8            # waiting for the time to start
int8 CONTROLLING=9          # flying a plan, or a guest's commands
int8 REPLANNING=10
int8 HALTING=11

std_msgs/Header header
int8 state
string fsm_state            # the state's name
