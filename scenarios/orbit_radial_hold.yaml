version: 1
description: Two satellites hold 2 m apart, one above the other, for a whole orbit. Left alone they would part by 75 m.
world: orbit
duration_s: 5580
tick_s: 0.25
bodies:
  low: {model: emff_sat, position_m: [-1, 0, 0]}
  high: {model: emff_sat, position_m: [1, 0, 0]}
script:
  - formation: {positions_m: {low: [0, 0, 0], high: [2, 0, 0]}}
expect:
  - {body: high, measure: position_error_m, other: low, target: [2, 0, 0], peak: true, at_most: 0.001}
  - {body: high, measure: coil_current_a, equals: 1.4075, within: 0.005}   # 95.2 µN
  - {body: high, measure: wheel_momentum_n_m_s, peak: true, at_most: 0.05}
