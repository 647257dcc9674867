version: 1
description: Bumble turns 1.5 rad about z on its fans, with the stock inertia.
duration_s: 12
bodies:
  honey: {model: astrobee_thesis, position_m: [0, 0, 5], flight_mode: difficult}
  bumble: {model: astrobee_thesis, position_m: [1, 0, 5], flight_mode: difficult}
script:
  - {at_s: 0, teleop: '-ns bumble -move -att "-1.5 0 0 1" -mode difficult'}
expect:
  - {body: bumble, measure: attitude_error_deg, target: [0, 0, -0.68163876, 0.73168887], at_most: 1}
  - {body: bumble, measure: position_error_m, target: [1, 0, 5], at_most: 0.01}
  - {body: honey, measure: position_error_m, target: [0, 0, 5], at_most: 0.01}
  # The most that any nozzle gives, alone and fully open at the highest impeller speed.
  - {body: bumble, measure: nozzle_thrust_n, peak: true, at_most: 0.297}
