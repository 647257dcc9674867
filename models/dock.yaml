# Astrobee's dock, with two berths.
# Its place in the station, the berths' poses, the magnets' range and the time to rearm are NASA's. The rest is ours.
version: 1
fixed: true
position_m: [9.5868938, -10.0604698, 4.2955872]
material: dock_guide
materials:
  dock_guide: {stiffness: 5.0e5, law: restitution, restitution: 0.65, restitution_speed_m_s: 1.0e-3, friction: 0.1, slip_speed_m_s: 1.0e-3}
latches:
  berth1:
    berth: 1
    fits: astrobee
    position_m: [0.0398, 0.254, 0]
    max_offset_m: 0.005
    max_angle_rad: 0.035
    max_speed_m_s: 0.08
    needs_touch: true
    magnet: {pull_n: 0.4, range_m: 0.05, poles_m: [[0, 0.1, 0.1], [0, 0.1, -0.1], [0, -0.1, 0.1], [0, -0.1, -0.1]]}
    break_force_n: 200
    break_torque_n_m: 20
    rearm_s: 5
  berth2:
    berth: 2
    fits: astrobee
    position_m: [0.0398, -0.254, 0]
    orientation: [1, 0, 0, 0]   # upside down
    max_offset_m: 0.005
    max_angle_rad: 0.035
    max_speed_m_s: 0.08
    needs_touch: true
    magnet: {pull_n: 0.4, range_m: 0.05, poles_m: [[0, 0.1, 0.1], [0, 0.1, -0.1], [0, -0.1, 0.1], [0, -0.1, -0.1]]}
    break_force_n: 200
    break_torque_n_m: 20
    rearm_s: 5
load_sensors:
  mount: {}
