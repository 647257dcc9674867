# The sizes, masses and materials are our own. drogue_mesh.py made the STL file.
description: A probe docks in a drogue that is read from an STL file of 5,000 triangles
duration_s: 12
materials:
  aluminium: {stiffness: 1.0e8, max_damping: 2000, friction: 0.2}
bodies:
  target:
    shape: {mesh: drogue.stl}
    material: aluminium
    mass_kg: 50
    com_m: [0, 0, -0.45]
    inertia_kg_m2: [[2.1, 0, 0], [0, 2.1, 0], [0, 0, 2.1]]
    load_sensors:
      root: {position_m: [0, 0, -0.21]}
    latches:
      throat:
        fits: probe
        position_m: [0, 0, -0.175]
        orientation: [0, -0.70710678, 0, 0.70710678]
        max_offset_m: 0.01
        max_angle_rad: 0.26
        max_speed_m_s: 0.3
        any_roll: true
  chaser:
    shape: {sphere: 0.02}
    shapes:
      rod: {segment: {from_m: [0, 0, 0], to_m: [0, 0, 0.3], radius_m: 0.008}}
    material: aluminium
    mass_kg: 50
    com_m: [0, 0, 0.55]
    inertia_kg_m2: [[2.1, 0, 0], [0, 2.1, 0], [0, 0, 2.1]]
    position_m: [0.03, 0.01, 0.03]
    velocity_m_s: [0, 0, -0.1]
    ports:
      tip: {fits: probe, orientation: [0, -0.70710678, 0, 0.70710678]}
signals:
  held: {body: target, other: chaser, measure: latched}
  height_m: {body: chaser, frame: target, measure: z_m}
  contact_n: {body: target, measure: contact_force_n}
# The chaser thrusts once it has touched, to drive the probe home.
states:
  coast: {next: {thrust: contact_n > 0}}
  thrust: {do: [{push: {body: chaser, force_n: [0, 0, -5], axes: body}}]}
stop:
  held: {when: held, for_s: 0.2}
  bounced: height_m > 0.06
  passed: height_m < -0.25
outcomes: {captured: held, missed: true}
