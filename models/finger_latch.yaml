# A latch of two sprung fingers.
# Guides that lead a pin of 19 mm radius to its saddle, and fingers that it folds on the way in and that then bar its
# way out. A position goal for a finger's joint opens it.
version: 1
fixed: true
material: latch_steel
materials:
  latch_steel: {stiffness: 40000, stiffness_unit: lbf/ft, max_damping: 200, friction: 0.15, slip_speed_m_s: 1.0e-3}
joints:
  "*_finger": {stiffness: 0.03, rest: -0.6667, damping: 0.004, stop_stiffness: 3728.5}   # a preload of 0.02 N·m
shapes:
  left_finger: {link: left_finger, segment: {from_m: [0, 0, 0], to_m: [0.06, 0, 0], radius_m: 0.003}}
  right_finger: {link: right_finger, segment: {from_m: [0, 0, 0], to_m: [0.06, 0, 0], radius_m: 0.003}}
  front_guide:
    outline:
      radius_m: 0.001
      from_m: [-0.082, 0.02, 0.12]
      then:
        - {to_m: [-0.022, 0.02, 0.01]}
        - {to_m: [-0.022, 0.02, 0.002]}
        - {via_m: [0, 0.02, -0.02], to_m: [0.022, 0.02, 0.002]}
        - {to_m: [0.022, 0.02, 0.01]}
        - {to_m: [0.082, 0.02, 0.12]}
  back_guide:
    outline:
      radius_m: 0.001
      from_m: [-0.082, -0.02, 0.12]
      then:
        - {to_m: [-0.022, -0.02, 0.01]}
        - {to_m: [-0.022, -0.02, 0.002]}
        - {via_m: [0, -0.02, -0.02], to_m: [0.022, -0.02, 0.002]}
        - {to_m: [0.022, -0.02, 0.01]}
        - {to_m: [0.082, -0.02, 0.12]}
load_sensors:
  saddle: {}
  left_hinge: {joint: left_finger}
