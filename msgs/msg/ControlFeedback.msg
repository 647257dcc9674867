# How closely a robot follows its reference.
uint32 index                # the waypoint being flown to, from 0
ControlState setpoint
float64 error_position      # m
float64 error_attitude      # rad
float64 error_velocity      # m/s
float64 error_omega         # rad/s
