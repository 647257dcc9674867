version: 1
description: With propulsion idle, Bumble starts turned 90° and the coils swing it into line.
duration_s: 8
bodies:
  honey: {model: astrobee_rings, position_m: [0, 0, 5], propulsion: idle, coil_current_a: [13.7]}
  bumble:
    model: astrobee_rings
    position_m: [1, 0, 5]
    orientation: [0, 0, 1, 1]   # 90° about z; a quaternion of any length is normalised
    propulsion: idle
    coil_current_a: [13.7]
expect:
  - {body: bumble, measure: yaw_rad, first_reaches: 0, equals: 6.96625, within: 0.001}
  - {body: bumble, measure: separation_m, other: honey, equals: 0.867273, within: 0.00001}
