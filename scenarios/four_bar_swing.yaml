version: 1
description: A closed loop of three rods swings round under gravity.
duration_s: 10
tick_s: 0.0005
environment: {gravity_m_s2: [0, -9.81, 0], up: [0, 1, 0]}
bodies:
  linkage: {model: four_bar}
expect:
  - {body: linkage, joint: crank, measure: joint_position, equals: 64.195237943, within: 0.00001}
