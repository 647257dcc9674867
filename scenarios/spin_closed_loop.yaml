version: 1
description: The same start as spin_open_loop, with the formation controller. They keep 1 m for twenty turns.
duration_s: 1390
tick_s: 0.05
bodies:
  honey: {model: astrobee_rings, position_m: [-0.5025, 0, 0], velocity_m_s: [0, -0.04525935, 0], body_rate_rad_s: [0, 0, 0.0905187]}
  bumble: {model: astrobee_rings, position_m: [0.5025, 0, 0], velocity_m_s: [0, 0.04525935, 0], body_rate_rad_s: [0, 0, 0.0905187]}
script:
  - {formation: {range_m: 1, spin_rad_s: [0, 0, 0.0905187]}}
expect:
  - {body: honey, measure: separation_error_m, other: bumble, target: [1], peak: true, at_most: 0.01}
  - {body: honey, measure: yaw_rad, at_least: 125.66}   # twenty turns
