# The outcome of a goal, latched on mob/result.
std_msgs/Header header
string goal_id              # "mob/goal", "script.N", a teleop's id or an action goal's UUID
int32 response              # a code of the Motion action; above zero is success
string fsm_result           # the outcome in words
