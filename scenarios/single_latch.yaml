description: One pin slides down its guide, is held by the fingers, and is let go by their release actuators
duration_s: 16
materials:
  soft_capture: {stiffness: 40000, stiffness_unit: lbf/ft, exponent: 1.5, friction: 0.15, slip_speed_m_s: 1.0e-3}
bodies:
  latch: {model: soft_latch, fixed: true, position_m: [0, 0, -0.914]}
  pin:
    shape: {segment: {from_m: [0, 0, -0.15], to_m: [0, 0, 0.15], radius_m: 0.01905}}
    material: soft_capture
    mass_kg: 1000
    position_m: [0.14, 0.02, 0]
    velocity_m_s: [-0.03, 0, 0]
    load_sensors: {pin: {}}
signals:
  axial_m: {body: pin, frame: latch/seat1, measure: x_m}
  lateral_m: {body: pin, frame: latch/seat1, measure: z_m}
  load_n: {body: pin, sensor: pin, measure: sensor_force_n}
  single_rad: {body: latch, joint: finger1_single, measure: joint_position, resolution: 0.001534}
  double_rad: {body: latch, joint: finger1_double, measure: joint_position, resolution: 0.001534}
  latched: axial_m < 0.055 and abs(lateral_m) < 0.05 and max(single_rad, double_rad) < 0.0873
script:
  - {at_s: 10, joints: {latch: {"finger*": {position: 1.4, over_s: 0.5}}}}
  - {at_s: 11, push: {body: pin, force_n: [30, 0, 0]}}
expect:
  - {signal: latched, at_s: 9.9, equals: 1, within: 0}
  - {signal: axial_m, at_least: 0.12}
