version: 1
description: Two RINGS vehicles circle each other, 5 mm too far apart. Left alone they fly apart; lqr_range.py holds them at 1 m.
scenario: spin_steady
duration_s: 140
guests: [controller]
bodies:
  bumble: {position_m: [0.505, 0, 0]}
expect:
  - {body: honey, measure: separation_m, other: bumble, equals: 1, within: 0.001}
