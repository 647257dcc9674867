description: A slider glances off a wall. Its loads show the wall's stiffness, exponent and friction
duration_s: 1
tick_s: 0.004
materials:
  wall: {stiffness: 1.0e6, exponent: 1.5, friction: 0.15, slip_speed_m_s: 1.0e-3}
bodies:
  wall: {shape: {box: [0.2, 2, 2]}, fixed: true, material: wall, load_sensors: {foot: {}}}
  slider:
    shape: {sphere: 0.05}
    material: wall
    mass_kg: 1000
    inertia_kg_m2: [[1000, 0, 0], [0, 1000, 0], [0, 0, 1000]]
    position_m: [0.151, 0, 0]
    velocity_m_s: [-0.01, 0.05, 0]
