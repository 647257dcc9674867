# Published on mob/progress, with or without a goal.
std_msgs/Header header
string goal_id              # empty when there is no goal
string flight_mode
MotionPhase state
ControlFeedback progress
float64 perc_complete       # 0 to 100, of the present leg
float64 secs_remaining
