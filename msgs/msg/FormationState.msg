std_msgs/Header header
string goal_id              # empty while it holds a shape
string[] members            # empty if it flies nobody
float64 position_error      # m, from the plan, between any two members
float64 attitude_error      # rad, the greatest
float64 coil_use            # the force that is wanted, over the most that the current limits allow
float64 wheel_use           # the fullest wheel's momentum, over its limit
bool unloading              # it is evening out the wheels
float64 perc_complete
float64 secs_remaining      # s
