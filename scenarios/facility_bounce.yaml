description: Five tonnes meet a wall with no damping, on a table whose lag makes them leave faster than they came
duration_s: 1.6
tick_s: 0.001
materials:
  soft_capture: {stiffness: 40000, stiffness_unit: lbf/ft, exponent: 1.5}
bodies:
  wall: {shape: {box: [0.2, 2, 2]}, fixed: true, material: soft_capture}
  ball: {shape: {sphere: 0.05}, mass_kg: 5000, material: soft_capture, position_m: [0.16, 0, 0], velocity_m_s: [-0.03, 0, 0],
         inertia_kg_m2: [[5000, 0, 0], [0, 5000, 0], [0, 0, 5000]]}
facility: {on_sensor: wall, on_table: ball}
expect:                         # exp(5.57·τ/T), for a blow of 0.762 s and lags of 22.3, 0.6, 5.3 and 1 ms
  - {body: ball, measure: speed_m_s, equals: 0.0371, within: 0.0007}
