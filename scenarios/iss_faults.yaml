version: 1
description: Honey flies with one nozzle dead and another stuck half open, loses its fix and stops, and then flies on.
world: iss
duration_s: 90
bodies:
  honey: {model: astrobee, position_m: [11, -8, 4.8], navigation: filter}
script:
  - {fault: {body: honey, nozzle: 3, dead: true}}
  - {fault: {body: honey, nozzle: 8, stuck_at: 0.5}}
  - {at_s: 1, teleop: '-move -pos "11 -5 4.8"', may_fail: true}
  - {at_s: 12, fault: {body: honey, lose_fix_for_s: 25}}
  - {at_s: 45, teleop: '-move -pos "11 -5 4.8" -att 1'}
expect:
  - {body: honey, measure: speed_m_s, at_s: 35, at_most: 0.005}
  - {body: honey, measure: position_error_m, target: [11, -5, 4.8], at_most: 0.015}
