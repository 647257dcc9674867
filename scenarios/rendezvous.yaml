version: 1
description: Honey flies up to Bumble on its fans, then the coils close the gap and the two come to rest together.
duration_s: 40
bodies:
  honey: {model: astrobee_rings, position_m: [0, 0, 5], coil_current_a: [2]}
  bumble: {model: astrobee_rings, position_m: [1.3, 0.05, 5], coil_current_a: [2]}
script:
  - {at_s: 0.5, teleop: '-ns honey -move -pos "0.6 0.03 5" -att "0.05"'}
  - {at_s: 22, teleop: '-ns honey -idle'}
  - {at_s: 22, teleop: '-ns bumble -idle'}
  - {at_s: 22, current: {honey: [13.7], bumble: [13.7]}}
expect:
  - {body: honey, measure: position_error_m, target: [0.6, 0.03, 5], at_s: 22, at_most: 0.01}
  - {body: honey, measure: contact_force_n, peak: true, at_least: 10}
  - {body: honey, measure: separation_m, other: bumble, equals: 0.32, within: 0.005}
