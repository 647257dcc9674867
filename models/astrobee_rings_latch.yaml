# astrobee_rings with a latch on its front face, for the aft port of another Astrobee. The latch is ours.
version: 1
model: astrobee_rings
latches:
  front:
    fits: astrobee
    position_m: [0.1595, 0, 0]
    max_offset_m: 0.01
    max_angle_rad: 0.035
    max_speed_m_s: 0.01
    needs_touch: true
    break_force_n: 100
    break_torque_n_m: 10
load_sensors:
  front: {position_m: [0.1595, 0, 0]}
