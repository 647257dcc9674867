version: 1
description: Honey is fixed, and its coil swings Bumble, which can only turn about z.
duration_s: 15
bodies:
  honey: {model: astrobee_rings, position_m: [0, 0, 5], fixed: true, coil_current_a: [13.7]}
  bumble: {model: rings_on_hinge, position_m: [1, 0, 5], orientation: [0, 0, 1, 1], coil_current_a: [13.7]}
expect:
  - {body: bumble, link: rings, measure: yaw_rad, first_reaches: 0, equals: 6.91329, within: 0.0003}
