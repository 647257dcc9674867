# The flight mode, latched on mob/flight_mode. Field names and numbers are Astrobee's.
uint8 SPEED_MIN=0
uint8 SPEED_OFF=0
uint8 SPEED_QUIET=1
uint8 SPEED_NOMINAL=2
uint8 SPEED_AGGRESSIVE=3
uint8 SPEED_MAX=3

std_msgs/Header header
string name
bool control_enabled
float32 tolerance_pos_endpoint  # m
float32 tolerance_pos           # m
float32 tolerance_vel           # m/s, 0 is off
float32 tolerance_att           # rad
float32 tolerance_omega         # rad/s, 0 is off
float32 tolerance_time          # s, by which a segment may arrive after its start time
geometry_msgs/Vector3 att_kp
geometry_msgs/Vector3 att_ki
geometry_msgs/Vector3 omega_kd
geometry_msgs/Vector3 pos_kp
geometry_msgs/Vector3 pos_ki
geometry_msgs/Vector3 vel_kd
float32 hard_limit_vel          # m/s
float32 hard_limit_accel        # m/s²
float32 hard_limit_omega        # rad/s
float32 hard_limit_alpha        # rad/s²
uint8 speed                     # the impellers' gear
