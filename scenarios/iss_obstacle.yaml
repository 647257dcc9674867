version: 1
description: Honey flies down the module facing forward, sees a cargo bag that is on no map, stops, and goes round it.
world: iss
duration_s: 135
bodies:
  honey: {model: astrobee, position_m: [11, -8, 4.8], navigation: filter}
  bag: {shape: {box: [0.5, 0.4, 0.5]}, fixed: true, position_m: [11, -5.5, 4.8]}
script:
  - {teleop: '-move -pos "11 -3.5 4.8" -ff -replan'}
expect:
  - {body: honey, measure: position_error_m, target: [11, -3.5, 4.8], at_most: 0.015}
  - {body: honey, measure: contact_force_n, peak: true, at_most: 0}
