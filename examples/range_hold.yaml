version: 1
description: Two satellites are held 1.2 m apart by a guest, range_hold.py, for which every tick waits.
duration_s: 60
tick_s: 0.05
guests: [range_hold]
bodies:
  a: {model: emff_sat, body_rate_rad_s: [0.02, 0, 0]}
  b: {model: emff_sat, position_m: [1.1, 0, 0]}
expect:
  - {body: a, measure: separation_m, other: b, equals: 1.2, within: 0.002}
  - {body: a, measure: omega_rad_s, at_most: 0.0001}
