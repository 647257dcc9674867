description: Two RINGS vehicles close on their coils and latch, fly as one on honey's fans, and part on their coils again
duration_s: 330
bodies:
  honey: {model: astrobee_rings_latch, position_m: [0, 0, 5]}
  bumble: {model: astrobee_rings, position_m: [1.2, 0, 5]}
script:
  - {at_s: 1, formation: {dock: true}}
  - {at_s: 130, teleop: '-ns honey -move -pos "0.4 0.4 5" -att 0.5'}
  - {at_s: 230, formation: {range_m: 0.8}}
expect:
  - {body: honey, measure: latched, other: bumble, at_s: 129, equals: 1, within: 0}
  - {body: honey, measure: position_error_m, target: [0.4, 0.4, 5], at_s: 229, at_most: 0.005}
  - {body: honey, measure: separation_m, other: bumble, at_s: 229, equals: 0.319, within: 0.002}
  - {body: honey, measure: separation_m, other: bumble, equals: 0.8, within: 0.002}
