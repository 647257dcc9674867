# At 2 s a ball appears that rattles between two walls, some hundred thousand times in each tick.
duration_s: 10
tick_s: 1
contact: {max_substeps: 100000000, default_material: {stiffness: 1.0e16}}
bodies:
  left: {shape: {box: [1, 1, 1]}, fixed: true, position_m: [-0.60001, 0, 0]}
  right: {shape: {box: [1, 1, 1]}, fixed: true, position_m: [0.60001, 0, 0]}
script:
  - {at_s: 2, spawn: {ball: {shape: {sphere: 0.1}, mass_kg: 1, velocity_m_s: [100, 0, 0]}}}
