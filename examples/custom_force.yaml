version: 1
description: A ball swings on a guest's spring, custom_force.py, for which every tick waits.
duration_s: 10
guests: [custom_force]
bodies:
  ball: {shape: {sphere: 0.05}, mass_kg: 2, position_m: [1, 0, 0]}
expect:
  - {body: ball, measure: x_m, equals: -0.839072, within: 0.0001}   # cos 10
