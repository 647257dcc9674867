# A six-joint arm with two flexible booms and a snare.
# Every figure is ours. It starts with its tip 8.2 m along x, pointing that way.
version: 1
fixed: true
manipulator:
  joints: [shoulder_yaw, shoulder_pitch, elbow, wrist_pitch, wrist_yaw, wrist_roll]
  tip: tip
  brakes: brakes
  max_speed_m_s: 0.06
  max_rate_rad_s: 0.035
  max_lag_rad: 0.015
joints:
  shoulder_yaw: &servo
    drive: position
    compliant: true
    servo_stiffness: 2.0e5
    servo_damping: 3.0e5
    damping: 3000
    motor: {resistance_ohm: 2, torque_constant_n_m_a: 0.1, max_voltage_v: 60, gear_ratio: 1800, rotor_inertia_kg_m2: 4.0e-4}
  shoulder_pitch: *servo
  elbow: *servo
  wrist_*: *servo
  "*_pitch": {position: -1.0471975511965976}
  "*elbow": {position: 2.0943951023931953}
  "*wrist_pitch": {servo_stiffness: 1.0e4, servo_damping: 3.0e4}   # so that guides can roll a payload
inputs: {brakes: 0}
gears:
  shoulder_yaw_brake: {joints: {shoulder_yaw: 1}, capacity: 3000, engaged_by: brakes, stiffness: 1.0e7, damping: 1.0e5}
  shoulder_pitch_brake: {joints: {shoulder_pitch: 1}, capacity: 3000, engaged_by: brakes, stiffness: 1.0e7, damping: 1.0e5}
  elbow_brake: {joints: {elbow: 1}, capacity: 3000, engaged_by: brakes, stiffness: 1.0e7, damping: 1.0e5}
  wrist_pitch_brake: {joints: {wrist_pitch: 1}, capacity: 3000, engaged_by: brakes, stiffness: 1.0e7, damping: 1.0e5}
  wrist_yaw_brake: {joints: {wrist_yaw: 1}, capacity: 3000, engaged_by: brakes, stiffness: 1.0e7, damping: 1.0e5}
  wrist_roll_brake: {joints: {wrist_roll: 1}, capacity: 3000, engaged_by: brakes, stiffness: 1.0e7, damping: 1.0e5}
flexible:                       # each boom's first bending mode as a cantilever, in both planes
  upper_boom:
    modes:
      - {frequency_hz: 6, damping_ratio: 0.02, momentum: [0, 7.8299, 0], angular_momentum: [0, 0, 11.349],
         shapes: {upper_end: [0, 0.2, 0, 0, 0, 0.043016]}}
      - {frequency_hz: 6, damping_ratio: 0.02, momentum: [0, 0, 7.8299], angular_momentum: [0, -11.349, 0],
         shapes: {upper_end: [0, 0, 0.2, 0, -0.043016, 0]}}
  lower_boom:
    modes:
      - {frequency_hz: 6, damping_ratio: 0.02, momentum: [0, 7.8299, 0], angular_momentum: [0, 0, 11.349],
         shapes: {lower_end: [0, 0.2, 0, 0, 0, 0.043016]}}
      - {frequency_hz: 6, damping_ratio: 0.02, momentum: [0, 0, 7.8299], angular_momentum: [0, -11.349, 0],
         shapes: {lower_end: [0, 0, 0.2, 0, -0.043016, 0]}}
latches:
  snare:
    {fits: grapple, link: tip, max_offset_m: 0.02, max_angle_rad: 0.05, max_speed_m_s: 0.03, stiffness_n_m: 1.0e6,
     angular_stiffness_n_m_rad: 2.0e6, damping_ratio: 0.2}
load_sensors:
  snare: {latch: snare}
