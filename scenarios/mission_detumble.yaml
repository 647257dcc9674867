version: 1
description: A chaser brakes a tumbling aluminium tank by the eddy currents that its coils induce, without touching it.
duration_s: 1000
tick_s: 0.1
bodies:                           # every figure is ours
  chaser:
    shape: {box: [0.6, 0.6, 0.6]}
    mass_kg: 120
    coils:                        # a Helmholtz pair, whose uniform field gives a torque and next to no force
      - {radius_m: 1.3, turns: 100, position_m: [-0.65, 1.6, 0], housing_radius_m: 0.04}
      - {radius_m: 1.3, turns: 100, position_m: [0.65, 1.6, 0], housing_radius_m: 0.04}
    coil_current_a: [35, 35]
    thrusters:
      - {position_m: [0.3, 0.25, 0], exhaust: [1, 0, 0], thrust_n: 3}
      - {position_m: [0.3, -0.25, 0], exhaust: [1, 0, 0], thrust_n: 3}
      - {position_m: [-0.3, 0.25, 0], exhaust: [-1, 0, 0], thrust_n: 3}
      - {position_m: [-0.3, -0.25, 0], exhaust: [-1, 0, 0], thrust_n: 3}
      - {position_m: [0, 0.3, 0.25], exhaust: [0, 1, 0], thrust_n: 3}
      - {position_m: [0, 0.3, -0.25], exhaust: [0, 1, 0], thrust_n: 3}
      - {position_m: [0, -0.3, 0.25], exhaust: [0, -1, 0], thrust_n: 3}
      - {position_m: [0, -0.3, -0.25], exhaust: [0, -1, 0], thrust_n: 3}
      - {position_m: [0.25, 0, 0.3], exhaust: [0, 0, 1], thrust_n: 3}
      - {position_m: [-0.25, 0, 0.3], exhaust: [0, 0, 1], thrust_n: 3}
      - {position_m: [0.25, 0, -0.3], exhaust: [0, 0, -1], thrust_n: 3}
      - {position_m: [-0.25, 0, -0.3], exhaust: [0, 0, -1], thrust_n: 3}
  target:
    shape: {cylinder: [0.4, 1.0]}
    mass_kg: 19
    inertia_kg_m2: [[3.7, 0, 0], [0, 3.7, 0], [0, 0, 2.6]]
    position_m: [0, 1.6, 0]
    body_rate_rad_s: [0.03, 0.04, 0.09]
    conductors:
      tank: {cylinder: [0.4, 1.0], axis: [0, 0, 1], thickness_m: 0.002, conductivity_s_m: 2.5e7}
script:                           # a field brakes no spin about its own direction, so the chaser turns the field twice
  - {at_s: 200, teleop: '-ns chaser -move -att "1.5708 0 1 0" -omega 0.02'}
  - {at_s: 650, teleop: '-ns chaser -move -att "0 0 1 0" -omega 0.02'}
expect:
  - {body: target, measure: omega_rad_s, at_most: 0.002}
  - {body: target, measure: contact_force_n, peak: true, at_most: 0}
  - {body: target, measure: position_error_m, target: [0, 1.6, 0], peak: true, at_most: 0.05}
