version: 1
description: Two RINGS vehicles exactly on their circle, for `lodestone linearize`. Without the thesis's products of inertia it is an equilibrium.
duration_s: 20
bodies:
  honey: &vehicle
    model: astrobee_rings
    inertia_kg_m2: [[0.999, 0, 0], [0, 1.079, 0], [0, 0, 0.711]]
    propulsion: idle
    coil_current_a: [13.7]
    body_rate_rad_s: [0, 0, 0.090518354102]
    position_m: [-0.5, 0, 0]
    velocity_m_s: [0, -0.045259177051, 0]
  bumble: {<<: *vehicle, position_m: [0.5, 0, 0], velocity_m_s: [0, 0.045259177051, 0]}
expect:
  - {body: honey, measure: separation_error_m, other: bumble, target: [1], peak: true, at_most: 1.0e-5}
