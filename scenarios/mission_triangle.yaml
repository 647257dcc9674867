version: 1
description: Three 50 kg satellites hold a 10 m triangle for a week in orbit, on their own estimates and with no thrust.
world: orbit
environment:
  orbit: {epoch: "2025-03-01T00:00:00Z", radius_m: 6878137, inclination_rad: 0.9006}
duration_s: 604800
tick_s: 1
record: {rate_hz: 0.01}           # every tick of the week would take gigabytes
bodies:                           # the triangle is level, and c has 10% more drag than the others
  a: {model: mission_sat, position_m: [0, 5.7735, 0]}
  b: {model: mission_sat, position_m: [0, -2.88675, 5]}
  c: {model: mission_sat, position_m: [0, -2.88675, -5], drag_area_m2: 1.21}
script:
  - formation: {positions_m: {a: [0, 5.7735, 0], b: [0, -2.88675, 5], c: [0, -2.88675, -5]}}
expect:
  - {body: b, measure: position_error_m, other: a, target: [0, -8.66025, 5], peak: true, at_most: 0.02}
  - {body: c, measure: position_error_m, other: a, target: [0, -8.66025, -5], peak: true, at_most: 0.02}
  - {body: a, measure: wheel_momentum_n_m_s, peak: true, at_most: 2}
  - {body: b, measure: wheel_momentum_n_m_s, peak: true, at_most: 2}
  - {body: c, measure: wheel_momentum_n_m_s, peak: true, at_most: 2}
  - {body: c, measure: battery_charge_j, at_least: 8.0e5}
