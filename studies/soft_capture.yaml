version: 1
description: The paper's procedure for Hubble's soft capture mechanism. Its dispersions are the paper's; speeds and allowables are ours
scenario: soft_capture
# Peaks are read on the sub-steps whatever the tick. These two halve the time.
set: {expect: [], tick_s: 0.05, contact.tolerance: 1.0e-4}
draws: 50000
variables:
  y_m: {path: bodies.hubble.position_m.1, uniform: [-0.06858, 0.06858]}
  z_m: {path: bodies.hubble.position_m.2, uniform: [-0.07874, 0.07874]}
  roll_deg: {path: bodies.hubble.rpy_deg.0, uniform: [-4.2, 4.2]}
  pitch_deg: {path: bodies.hubble.rpy_deg.1, uniform: [-2.519, 2.519]}
  yaw_deg: {path: bodies.hubble.rpy_deg.2, uniform: [-2.179, 2.179]}
  velocity:                     # closing, each with none, plus and minus of 3 mm/s in y and 0.05°/s in roll
    choices:
      slow: {bodies.hubble: {velocity_m_s: [-0.015, 0, 0]}}
      slow_plus: {bodies.hubble: {velocity_m_s: [-0.015, 0.003, 0], body_rate_rad_s: [8.7266e-04, 0, 0]}}
      slow_minus: {bodies.hubble: {velocity_m_s: [-0.015, -0.003, 0], body_rate_rad_s: [-8.7266e-04, 0, 0]}}
      nominal: {bodies.hubble: {velocity_m_s: [-0.03, 0, 0]}}
      nominal_plus: {bodies.hubble: {velocity_m_s: [-0.03, 0.003, 0], body_rate_rad_s: [8.7266e-04, 0, 0]}}
      nominal_minus: {bodies.hubble: {velocity_m_s: [-0.03, -0.003, 0], body_rate_rad_s: [-8.7266e-04, 0, 0]}}
      fast: {bodies.hubble: {velocity_m_s: [-0.045, 0, 0]}}
      fast_plus: {bodies.hubble: {velocity_m_s: [-0.045, 0.003, 0], body_rate_rad_s: [8.7266e-04, 0, 0]}}
      fast_minus: {bodies.hubble: {velocity_m_s: [-0.045, -0.003, 0], body_rate_rad_s: [-8.7266e-04, 0, 0]}}
screen: {set: {bodies.servicer.xacro_args.screen: 1}}
sigma_classes: true
back_up:
  until: nearest_m >= 0.152908
  # The fingers touch nothing, so their stiff stops would only cost time.
  set: {bodies.servicer: {xacro_args: {fingers: 0}, joints: {finger*: {stop_stiffness: 10}}}}
columns:
  latched: {field: latched, take: final}
  pin1_n: {field: pin1_load_n, take: max, allowable: 2000}
  pin2_n: {field: pin2_load_n, take: max, allowable: 2000}
  pin3_n: {field: pin3_load_n, take: max, allowable: 2000}
