description: Hubble drifts into the soft capture mechanism of a servicer, and all three pins latch
duration_s: 40
materials:
  soft_capture: {stiffness: 40000, stiffness_unit: lbf/ft, exponent: 1.5, friction: 0.15, slip_speed_m_s: 1.0e-3}
bodies:
  servicer: {model: servicer}
  hubble: {model: hubble, position_m: [0.140208, 0, 0], velocity_m_s: [-0.03, 0, 0]}
signals:                        # the fingers' encoders have 4,096 steps to a turn
  separation_m: {body: hubble, frame: servicer, measure: x_m}
  pin1_axial_m: {body: hubble, link: pin1, frame: servicer/seat1, measure: x_m}
  pin1_lateral_m: {body: hubble, link: pin1, frame: servicer/seat1, measure: z_m}
  pin1_load_n: {body: hubble, sensor: pin1, measure: sensor_force_n}
  single1_rad: {body: servicer, joint: finger1_single, measure: joint_position, resolution: 0.001534}
  double1_rad: {body: servicer, joint: finger1_double, measure: joint_position, resolution: 0.001534}
  extension1_n: {body: servicer, sensor: extension1, measure: sensor_force_n}
  latched1: pin1_axial_m < 0.055 and abs(pin1_lateral_m) < 0.05 and max(single1_rad, double1_rad) < 0.0873
  pin2_axial_m: {body: hubble, link: pin2, frame: servicer/seat2, measure: x_m}
  pin2_lateral_m: {body: hubble, link: pin2, frame: servicer/seat2, measure: z_m}
  pin2_load_n: {body: hubble, sensor: pin2, measure: sensor_force_n}
  single2_rad: {body: servicer, joint: finger2_single, measure: joint_position, resolution: 0.001534}
  double2_rad: {body: servicer, joint: finger2_double, measure: joint_position, resolution: 0.001534}
  extension2_n: {body: servicer, sensor: extension2, measure: sensor_force_n}
  latched2: pin2_axial_m < 0.055 and abs(pin2_lateral_m) < 0.05 and max(single2_rad, double2_rad) < 0.0873
  pin3_axial_m: {body: hubble, link: pin3, frame: servicer/seat3, measure: x_m}
  pin3_lateral_m: {body: hubble, link: pin3, frame: servicer/seat3, measure: z_m}
  pin3_load_n: {body: hubble, sensor: pin3, measure: sensor_force_n}
  single3_rad: {body: servicer, joint: finger3_single, measure: joint_position, resolution: 0.001534}
  double3_rad: {body: servicer, joint: finger3_double, measure: joint_position, resolution: 0.001534}
  extension3_n: {body: servicer, sensor: extension3, measure: sensor_force_n}
  latched3: pin3_axial_m < 0.055 and abs(pin3_lateral_m) < 0.05 and max(single3_rad, double3_rad) < 0.0873
  latched: latched1 + latched2 + latched3
  nearest_m: min(pin1_axial_m, pin2_axial_m, pin3_axial_m)
stop:
  extension: extension1_n + extension2_n + extension3_n > 0
  separation: separation_m > 0.2
  latched: {when: latched == 3, for_s: 2}
outcomes:
  full: latched == 3
  partial: latched > 0
  none: true
expect:
  - {signal: latched, equals: 3, within: 0}
