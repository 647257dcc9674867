version: 1
description: With propulsion idle, two coaxial coils draw the vehicles together until they rest against each other.
duration_s: 20
bodies:
  honey: {model: astrobee_rings, position_m: [0, 0, 5], propulsion: idle, coil_current_a: [13.7]}
  bumble: {model: astrobee_rings, position_m: [1, 0, 5], propulsion: idle, coil_current_a: [13.7]}
expect:
  - {body: honey, measure: separation_m, other: bumble, first_reaches: 0.35, equals: 10.40782, within: 0.01}
  # The cubes are 0.319 m long, and meet before the rings do.
  - {body: honey, measure: separation_m, other: bumble, equals: 0.319, within: 0.001}
  - {body: honey, measure: speed_m_s, at_most: 0.0001}
