# Hubble, with the three pins by which it is captured.
# The material is the paper's tuned one.
version: 1
material: soft_capture
materials:
  soft_capture: {stiffness: 40000, stiffness_unit: lbf/ft, exponent: 1.5, friction: 0.15, slip_speed_m_s: 1.0e-3}
ports:
  grapple: {fits: grapple, position_m: [5, -2.1, 0], orientation: [0, 0, 1, 1]}
load_sensors:
  pin1: {link: pin1}
  pin2: {link: pin2}
  pin3: {link: pin3}
