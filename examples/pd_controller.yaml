version: 1
description: Honey is flown by a guest's controller, pd_controller.py, for which every tick waits.
world: iss
duration_s: 25
guests: [pd_controller]
bodies:
  honey: {model: astrobee, position_m: [11, -8, 4.8], orientation: [0.1, 0, 0.2, 1], navigation: filter}
expect:
  - {body: honey, measure: position_error_m, target: [11.2, -7.7, 4.7], at_most: 0.015}
  - {body: honey, measure: attitude_error_deg, target: [0, 0, 0, 1], at_most: 1}
