version: 1
description: A steady 1 N on the RINGS vehicle, the thesis's check against Newton's second law.
duration_s: 15
bodies:
  honey: {model: astrobee_rings, position_m: [0, 0, 5], propulsion: idle}
script:
  - {at_s: 0, push: {body: honey, force_n: [1, 0, 0]}}
expect:
  - {body: honey, measure: x_m, at_s: 15, equals: 4.57726, within: 0.00001}
