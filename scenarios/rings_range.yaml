version: 1
description: Two RINGS vehicles step their range from 1 m to 0.6 m, 1.5 m and back on coil force. Fans keep them on one axis.
duration_s: 270
bodies:
  honey: {model: astrobee_rings, position_m: [0, 0, 5]}
  bumble: {model: astrobee_rings, position_m: [1, 0, 5], orientation: [0, 0, 0.05, 1]}
script:
  - {formation: {range_m: 1}}
  - {at_s: 20, formation: {range_m: 0.6}}
  - {at_s: 80, formation: {range_m: 1.5}}
  - {at_s: 180, formation: {range_m: 1}}
expect:
  - {body: honey, measure: separation_m, other: bumble, at_s: 79, equals: 0.6, within: 0.002}
  - {body: honey, measure: separation_m, other: bumble, at_s: 179, equals: 1.5, within: 0.002}
  - {body: honey, measure: separation_m, other: bumble, equals: 1, within: 0.002}
