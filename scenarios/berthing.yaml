description: An arm brings a module straight in, 3 cm and 1° off. Guides line it up, and four latches draw it home
duration_s: 150
bodies:
  station: {model: cbm_active, fixed: true, position_m: [0, 0.024, 0.018], rpy_deg: [0.58, 0.58, -0.58]}
  module: {model: cbm_passive, position_m: [0.28, 0, 0]}
  arm: {model: berthing_arm, position_m: [3.78, -10.4, 0], orientation: [0, 0, 1, 1]}
signals:
  gap_m: {body: module, frame: station, measure: x_m}
  y_m: {body: module, frame: station, measure: y_m}
  z_m: {body: module, frame: station, measure: z_m}
  askew_deg: {body: module, frame: station, measure: attitude_error_deg, target: [0, 0, 0, 1]}
  crank1_rad: {body: station, joint: crank1, measure: joint_position}
  rate1_rad_s: {body: station, joint: crank1, measure: joint_velocity}
  latch1_n: {body: station, sensor: latch1, measure: sensor_force_n}
  crank2_rad: {body: station, joint: crank2, measure: joint_position}
  rate2_rad_s: {body: station, joint: crank2, measure: joint_velocity}
  latch2_n: {body: station, sensor: latch2, measure: sensor_force_n}
  crank3_rad: {body: station, joint: crank3, measure: joint_position}
  rate3_rad_s: {body: station, joint: crank3, measure: joint_velocity}
  latch3_n: {body: station, sensor: latch3, measure: sensor_force_n}
  crank4_rad: {body: station, joint: crank4, measure: joint_position}
  rate4_rad_s: {body: station, joint: crank4, measure: joint_velocity}
  latch4_n: {body: station, sensor: latch4, measure: sensor_force_n}
  least_rad: min(crank1_rad, crank2_rad, crank3_rad, crank4_rad)
  most_rad: max(crank1_rad, crank2_rad, crank3_rad, crank4_rad)
  slowest_rad_s: min(abs(rate1_rad_s), abs(rate2_rad_s), abs(rate3_rad_s), abs(rate4_rad_s))
  lips_held: (latch1_n > 50) + (latch2_n > 50) + (latch3_n > 50) + (latch4_n > 50)
  bolted: {body: module, other: station, measure: latched}
states:
  approaching:
    do: [{manipulator: {body: arm, velocity_m_s: [-0.01, 0, 0]}}]
    next: {reaching: "gap_m < 0.1 and max(abs(y_m), abs(z_m)) < 0.01 and askew_deg < 1.5"}
  reaching:                     # to 135°, where each tip is over its lip
    do: [{manipulator: {body: arm, mode: hold}}, {joints: {station: {"crank*": {position: 2.3562}}}}]
    next:
      drawing: least_rad > 2.35
      reopening: {when: slowest_rad_s < 0.004, for_s: 2}
  drawing:                      # to 270°
    do: [{manipulator: {body: arm, mode: limp}}, {joints: {station: {"crank*": {position: 4.7124}}}}]
    next:
      bolting: least_rad > 4.7 and lips_held == 4 and gap_m < 0.002
      reopening: {when: slowest_rad_s < 0.004, for_s: 2}
  bolting:
    do: [{latch: {station: {bolts: arm}}}]
    next: {berthed: bolted}
  berthed:
    do: [{manipulator: {body: arm, mode: brake}}]
  reopening:                    # after a stall, or a lip that was missed
    do: [{manipulator: {body: arm, mode: brake}}, {joints: {station: {"crank*": {position: 0}}}}]
    next: {reopened: most_rad < 0.01}
  reopened: {}
stop:
  berthed: {when: bolted, for_s: 1}
outcomes:
  berthed: bolted
  not_berthed: true
expect:
  - {signal: lips_held, equals: 4, within: 0}
  - {signal: least_rad, at_least: 4.7}
  - {signal: gap_m, at_most: 0.002}
  - {signal: bolted, equals: 1, within: 0}
