# For one impeller and its nozzles, or for all of a vehicle's thrusters.
uint8 motor_speed           # 0.792095 for each rad/s
uint8[] nozzle_positions    # 0 shut, 255 fully open
