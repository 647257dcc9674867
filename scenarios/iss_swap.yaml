version: 1
description: Three robots with RINGS change places in the Japanese module, each on its own filter, and make way for each other.
world: iss
duration_s: 240
bodies:
  honey: {model: astrobee_rings, position_m: [11, -4, 4.8], navigation: filter}
  bumble: {model: astrobee_rings, position_m: [11, -5.5, 4.8], navigation: filter}
  queen: {model: astrobee_rings, position_m: [11, -7, 4.8], navigation: filter}
script:
  - {teleop: '-ns honey -move -pos "11 -5.5 4.8" -planner grid'}
  - {teleop: '-ns bumble -move -pos "11 -7 4.8" -planner grid'}
  - {teleop: '-ns queen -move -pos "11 -4 4.8" -planner grid'}
expect:
  - {body: honey, measure: position_error_m, target: [11, -5.5, 4.8], at_most: 0.015}
  - {body: bumble, measure: position_error_m, target: [11, -7, 4.8], at_most: 0.015}
  - {body: queen, measure: position_error_m, target: [11, -4, 4.8], at_most: 0.015}
  - {body: honey, measure: contact_force_n, peak: true, at_most: 0}
  - {body: bumble, measure: contact_force_n, peak: true, at_most: 0}
  - {body: queen, measure: contact_force_n, peak: true, at_most: 0}
