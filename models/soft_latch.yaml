# One latch of Hubble's soft capture mechanism. The material and the mount's two stiffnesses are the paper's tuned values.
# The rest is ours. A position goal for a finger's joint works its release actuator.
version: 1
adaptive_steps: true            # the fingers rest on stiff stops
material: soft_capture
materials:
  soft_capture: {stiffness: 40000, stiffness_unit: lbf/ft, exponent: 1.5, friction: 0.15, slip_speed_m_s: 1.0e-3}
# The mount's springs, with a damping ratio of 0.1 when the latch is empty. As gears of one joint they ring less exactly
# between contacts than a joint's own spring would, in half as many steps.
gears:
  axial1: {joints: {axial1: 1}, stiffness: 1.5615e6, damping: 560}
  lateral1: {joints: {lateral1: 1}, stiffness: 3728.5, damping: 3}
joints:
  finger*: {stiffness: 0.03, rest: -0.6667, damping: 0.004, stop_stiffness: 3728.5}   # a preload of 0.02 N·m
shapes:
  front1:                       # flat, guide, saddle, guide and flat
    link: seat1
    position_m: [0, 0.02, 0]
    outline: &guide
      radius_m: 0.005
      from_m: [0.11616, 0, -0.131]
      then:
        - {to_m: [0.11616, 0, -0.08399]}
        - {to_m: [0.00874, 0, -0.026]}
        - {to_m: [0.002, 0, -0.026]}
        - {via_m: [-0.024, 0, 0], to_m: [0.002, 0, 0.026]}
        - {to_m: [0.00874, 0, 0.026]}
        - {to_m: [0.11616, 0, 0.08399]}
        - {to_m: [0.11616, 0, 0.131]}
  back1: {link: seat1, position_m: [0, -0.02, 0], outline: *guide}
load_sensors:
  latch1: {link: seat1}
  extension1: {link: extension1}
