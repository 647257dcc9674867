# Two bodies that touched during one tick, measured on the sub-steps.
string[2] bodies
float64 peak_force_n
float64 max_penetration_m
float64 time_in_contact_s
