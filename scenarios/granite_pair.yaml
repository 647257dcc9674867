version: 1
description: On the granite table, an Astrobee on its fans and a SPHERES with RINGS on its thrusters change corners.
world: granite
duration_s: 80
bodies:
  honey: {model: astrobee, mass_kg: 18.9715, position_m: [-0.55, -0.55, -0.72]}   # NASA's mass with the air carriage
  sphere: {model: spheres_rings, position_m: [0.55, 0.5, -0.72]}
script:
  - {teleop: '-ns honey -move -pos "0.55 0.5" -att 1.5 -planner grid'}
  - {teleop: '-ns sphere -move -pos "-0.55 -0.5" -planner grid'}
expect:
  - {body: honey, measure: position_error_m, target: [0.55, 0.5, -0.72], at_most: 0.002}
  - {body: sphere, measure: position_error_m, target: [-0.55, -0.5, -0.72], at_most: 0.002}
  - {body: honey, measure: contact_force_n, peak: true, at_most: 0}
