# TEAM workshop problem 28: two coils at 50 Hz levitate an aluminium disc. The sizes are those of Karl and others' rig.
version: 1
duration_s: 1.72
tick_s: 0.005
environment: {gravity_m_s2: [0, 0, -9.81]}
bodies:
  coils:
    shape: {cylinder: [0.095, 0.052]}
    fixed: true
    position_m: [0, 0, -0.026]
    coils:                        # each has the radius of its middle, and the width and the height that its turns fill
      - {radius_m: 0.041, section_m: [0.028, 0.052], turns: 960, axis: [0, 0, 1]}
      - {radius_m: 0.0875, section_m: [0.015, 0.052], turns: 576, axis: [0, 0, -1]}
    coil_drive:                   # 20 A at the peak, as a sine
      - {current_a: 14.142136, frequency_hz: 50, phase_rad: -1.5707963}
      - {current_a: 14.142136, frequency_hz: 50, phase_rad: -1.5707963}
  disc:
    shape: {cylinder: [0.065, 0.003]}
    mass_kg: 0.107
    position_m: [0, 0, 0.0053]    # 3.8 mm above the coils
    conductors:
      plate: {disc: 0.065, thickness_m: 0.003, conductivity_s_m: 3.4e7, axis: [0, 0, 1]}
expect:
  - {body: disc, measure: z_m, equals: 0.01285, within: 0.0007}   # the measured gap settles at 11.35 mm
