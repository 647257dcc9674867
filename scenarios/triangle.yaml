version: 1
description: Three satellites with no thrust go from a right triangle to an equilateral one in another plane.
duration_s: 400
tick_s: 0.05
bodies:
  a: {model: emff_sat}
  b: {model: emff_sat, position_m: [1.5, 0, 0], orientation: [0.3, 0, 0.2, 1]}
  c: {model: emff_sat, position_m: [0, 2, 0], orientation: [0, 0.5, 0, 1]}
script:
  - formation: {positions_m: {a: [0, 0, 0], b: [1.6, 0, 0], c: [0.8, 1.2, 0.693]}}
expect:
  - {body: b, measure: position_error_m, other: a, target: [1.6, 0, 0], at_most: 0.002}
  - {body: c, measure: position_error_m, other: a, target: [0.8, 1.2, 0.693], at_most: 0.002}
  - {body: a, measure: wheel_momentum_n_m_s, peak: true, at_most: 0.9}
