version: 1
description: Hubble is berthed by an arm that does not know just where the latches are. The errors and allowables are ours
scenario: hubble_berthing
set: {expect: []}
draws: 38
variables:
  y_m: {path: bodies.servicer.position_m.1, normal: [0, 0.015]}
  z_m: {path: bodies.servicer.position_m.2, normal: [0, 0.015]}
  roll_deg: {path: bodies.servicer.rpy_deg.0, normal: [0, 0.7]}
  pitch_deg: {path: bodies.servicer.rpy_deg.1, normal: [0, 0.5]}
  yaw_deg: {path: bodies.servicer.rpy_deg.2, normal: [0, 0.5]}
columns:
  latched: {field: latched, take: final}
  pin1_n: {field: pin1_load_n, take: max, allowable: 2000}
  pin2_n: {field: pin2_load_n, take: max, allowable: 2000}
  pin3_n: {field: pin3_load_n, take: max, allowable: 2000}
