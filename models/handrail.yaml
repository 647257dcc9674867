# A handrail of the station, to perch on.
# Anodised aluminium; the figures are ours.
version: 1
fixed: true
material: handrail
materials:
  handrail: {stiffness: 1.0e8, max_damping: 1000, friction: 0.9, slip_speed_m_s: 1.0e-3}
load_sensors:
  bar: {position_m: [0.0615, 0, 0]}
