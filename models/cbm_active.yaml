# The active half of the Common Berthing Mechanism, with its four latches.
# Every figure is ours. scenarios/berthing.yaml has the controller of the latches.
version: 1
material: cbm
materials:
  cbm: {stiffness: 1.0e8, exponent: 1.5, max_damping: 2000, damping_depth_m: 1.0e-4, friction: 0.15, slip_speed_m_s: 1.0e-3}
joints:
  plunger*: {stiffness: 2.0e4, damping: 2000}
  crank*:                       # 60 N·m, with 2 kg·m² at the crank
    drive: position
    position: 0
    max_velocity: 0.08
    servo_stiffness: 3000
    servo_damping: 300
    motor:
      {resistance_ohm: 2, torque_constant_n_m_a: 0.03, max_voltage_v: 28, gear_ratio: 1000, rotor_inertia_kg_m2: 2.0e-6,
       max_current_a: 2}
  rocker*: {position: 1.7721542475852274}
  coupler*: {position: 1.369438406004566}
loops:
  latch1: {type: ball, from: {link: coupler1, position_m: [0.1, 0, 0]}, to: {link: rocker1, position_m: [0.1, 0, 0]}}
  latch2: {type: ball, from: {link: coupler2, position_m: [0.1, 0, 0]}, to: {link: rocker2, position_m: [0.1, 0, 0]}}
  latch3: {type: ball, from: {link: coupler3, position_m: [0.1, 0, 0]}, to: {link: rocker3, position_m: [0.1, 0, 0]}}
  latch4: {type: ball, from: {link: coupler4, position_m: [0.1, 0, 0]}, to: {link: rocker4, position_m: [0.1, 0, 0]}}
shapes:                         # the pins pass through the other ring's face, into their sockets
  pin1: {link: quarter1, sphere: 0.01, position_m: [0.025, 0.678823, 0.678823], pair: pin}
  pin2: {link: quarter2, sphere: 0.01, position_m: [0.025, 0.678823, 0.678823], pair: pin}
  pin3: {link: quarter3, sphere: 0.01, position_m: [0.025, 0.678823, 0.678823], pair: pin}
  pin4: {link: quarter4, sphere: 0.01, position_m: [0.025, 0.678823, 0.678823], pair: pin}
  guide1:                       # 8° round from the latch. It centres the ring to 1 cm before a lip can meet a latch's tip
    link: quarter1
    orientation: [0.07, 0, 0, 1]
    outline: &guide {radius_m: 0.01, from_m: [0, 0.888, 0], then: [{to_m: [0.14, 0.882, 0]}, {to_m: [0.24, 0.848, 0]}]}
  guide2: {link: quarter2, orientation: [0.07, 0, 0, 1], outline: *guide}
  guide3: {link: quarter3, orientation: [0.07, 0, 0, 1], outline: *guide}
  guide4: {link: quarter4, orientation: [0.07, 0, 0, 1], outline: *guide}
latches:
  bolts:
    {fits: cbm, armed: false, max_offset_m: 0.003, max_angle_rad: 0.003, max_speed_m_s: 0.005, stiffness_n_m: 1.0e8,
     angular_stiffness_n_m_rad: 1.0e8}
load_sensors:
  interface: {}
  latch1: {link: coupler1}
  latch2: {link: coupler2}
  latch3: {link: coupler3}
  latch4: {link: coupler4}
