version: 1
description: Twenty satellites in orbit all change places, on the decentralised controller and their own estimates.
world: orbit
duration_s: 2000
tick_s: 0.5
formation: {controller: decentralised}
bodies:                           # a level grid, 2 m apart
  s01: {model: emff_sat, navigation: filter, position_m: [0, -4, -3]}
  s02: {model: emff_sat, navigation: filter, position_m: [0, -2, -3]}
  s03: {model: emff_sat, navigation: filter, position_m: [0, 0, -3]}
  s04: {model: emff_sat, navigation: filter, position_m: [0, 2, -3]}
  s05: {model: emff_sat, navigation: filter, position_m: [0, 4, -3]}
  s06: {model: emff_sat, navigation: filter, position_m: [0, -4, -1]}
  s07: {model: emff_sat, navigation: filter, position_m: [0, -2, -1]}
  s08: {model: emff_sat, navigation: filter, position_m: [0, 0, -1]}
  s09: {model: emff_sat, navigation: filter, position_m: [0, 2, -1]}
  s10: {model: emff_sat, navigation: filter, position_m: [0, 4, -1]}
  s11: {model: emff_sat, navigation: filter, position_m: [0, -4, 1]}
  s12: {model: emff_sat, navigation: filter, position_m: [0, -2, 1]}
  s13: {model: emff_sat, navigation: filter, position_m: [0, 0, 1]}
  s14: {model: emff_sat, navigation: filter, position_m: [0, 2, 1]}
  s15: {model: emff_sat, navigation: filter, position_m: [0, 4, 1]}
  s16: {model: emff_sat, navigation: filter, position_m: [0, -4, 3]}
  s17: {model: emff_sat, navigation: filter, position_m: [0, -2, 3]}
  s18: {model: emff_sat, navigation: filter, position_m: [0, 0, 3]}
  s19: {model: emff_sat, navigation: filter, position_m: [0, 2, 3]}
  s20: {model: emff_sat, navigation: filter, position_m: [0, 4, 3]}
script:
  - formation:                    # each row is mirrored, and the middle column is reversed
      positions_m:
        s01: [0, 4, -3]
        s02: [0, 2, -3]
        s03: [0, 0, 3]
        s04: [0, -2, -3]
        s05: [0, -4, -3]
        s06: [0, 4, -1]
        s07: [0, 2, -1]
        s08: [0, 0, 1]
        s09: [0, -2, -1]
        s10: [0, -4, -1]
        s11: [0, 4, 1]
        s12: [0, 2, 1]
        s13: [0, 0, -1]
        s14: [0, -2, 1]
        s15: [0, -4, 1]
        s16: [0, 4, 3]
        s17: [0, 2, 3]
        s18: [0, 0, -3]
        s19: [0, -2, 3]
        s20: [0, -4, 3]
expect:
  - {body: s05, measure: position_error_m, other: s01, target: [0, -8, 0], at_most: 0.01}
  - {body: s08, measure: position_error_m, other: s01, target: [0, -4, 4], at_most: 0.01}
  - {body: s16, measure: position_error_m, other: s01, target: [0, 0, 6], at_most: 0.01}
  - {body: s20, measure: position_error_m, other: s01, target: [0, -8, 6], at_most: 0.01}
  - {body: s08, measure: contact_force_n, peak: true, at_most: 0}
  - {body: s08, measure: wheel_momentum_n_m_s, peak: true, at_most: 0.5}
