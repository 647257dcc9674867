version: 1
description: Two RINGS vehicles circle each other on steady currents. They start 5 mm too far apart, and leave the circle within a turn.
duration_s: 70
bodies:   # 0.0905 rad/s is the rate at which the pull at 1 m holds them
  honey: {model: astrobee_rings, propulsion: idle, coil_current_a: [13.7], position_m: [-0.5025, 0, 0],
          velocity_m_s: [0, -0.04525935, 0], body_rate_rad_s: [0, 0, 0.0905187]}
  bumble: {model: astrobee_rings, propulsion: idle, coil_current_a: [13.7], position_m: [0.5025, 0, 0],
           velocity_m_s: [0, 0.04525935, 0], body_rate_rad_s: [0, 0, 0.0905187]}
expect:
  - {body: honey, measure: separation_error_m, other: bumble, target: [1], peak: true, at_least: 0.1}
