description: A pin folds two sprung fingers on its way in, is held against a pull, and leaves when they are opened
duration_s: 14
materials:
  latch_steel: {stiffness: 40000, stiffness_unit: lbf/ft, max_damping: 200, friction: 0.15, slip_speed_m_s: 1.0e-3}
bodies:
  latch: {model: finger_latch}
  pin:
    shape: {segment: {from_m: [0, -0.15, 0], to_m: [0, 0.15, 0], radius_m: 0.01905}}
    material: latch_steel
    mass_kg: 50
    position_m: [0.005, 0, 0.12]
    velocity_m_s: [0, 0, -0.08]
script:
  - {at_s: 3, push: {body: pin, force_n: [0, 0, 2], for_s: 3}}
  - {at_s: 6, push: {body: pin, force_n: [0, 0, -2], for_s: 3.5}}
  - {at_s: 8.5, joints: {latch: {"*_finger": {position: 1.4, over_s: 0.5}}}}
  - {at_s: 9.5, push: {body: pin, force_n: [0, 0, 2]}}
expect:
  - {body: pin, measure: z_m, at_s: 5.9, at_least: 0.02, at_most: 0.05}
  - {body: pin, measure: z_m, at_least: 0.2}
