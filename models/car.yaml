# A car with double wishbones and its drive train.
# The chassis (17 bodies, 24 freedoms) and the drive train (14 bodies, 30), joined only by bushings.
# Steer with a position for carrier_front_*/2, and drive with an effort or a velocity for crankshaft.
version: 1
position_m: [0, 0, 0.543]
formalism: minimal
subsystems: {engine: recursive, rear_axle: recursive}
max_turn_rad: 0.8                 # what turns fast is a balanced shaft
step_tolerance: 1.0e-4            # for real time: one step in most ticks of 1 ms
inputs: {clutch: 1, gear: 0, front_drive: 0, brake: 0}

joints:
  carrier_front_*: {type: cardan, second_axis: [0, 0, 1]}
  carrier_front_*/2: {drive: position, servo_stiffness: 1.0e+5, servo_damping: 500, max_velocity: 2}
  cardan_shaft: {type: cardan, second_axis: [0, 0, 1]}
  drive_shaft_*: {type: cardan, second_axis: [0, 0, 1]}
  crankshaft: {servo_stiffness: 100, servo_damping: 20, max_effort: 250, max_velocity: 650}

tyres:
  wheel_front_*: &tyre
    {radius_m: 0.31, stiffness: 2.2e+5, damping: 200, slip_stiffness_n: 9.0e+4, cornering_stiffness_n_rad: 7.0e+4,
     relaxation_m: 0.4, friction: 1}
  wheel_rear_*: {<<: *tyre, cornering_stiffness_n_rad: 8.0e+4}

springs:
  front_left:
    <<: &strut {stiffness: 6.5e+4, damping: 4600}
    from: {link: body, position_m: [1.2, 0.6, 0.05]}
    to: {link: lower_arm_front_left, position_m: [0, 0.25, 0]}
    preload_n: 5800
  front_right:
    <<: *strut
    from: {link: body, position_m: [1.2, -0.6, 0.05]}
    to: {link: lower_arm_front_right, position_m: [0, -0.25, 0]}
    preload_n: 5800
  rear_left:
    <<: *strut
    from: {link: body, position_m: [-1.5, 0.6, 0.05]}
    to: {link: lower_arm_rear_left, position_m: [0, 0.25, 0]}
    preload_n: 4050
  rear_right:
    <<: *strut
    from: {link: body, position_m: [-1.5, -0.6, 0.05]}
    to: {link: lower_arm_rear_right, position_m: [0, -0.25, 0]}
    preload_n: 4050

bushings:
  upper_joint_front_left:
    <<: &upper {stiffness: [1.0e+6, 1.0e+6, 1.0e+6], damping: [500, 500, 500]}
    from: {link: upper_arm_front_left, position_m: [0, 0.38, 0]}
    to: {link: carrier_front_left}
  upper_joint_front_right:
    <<: *upper
    from: {link: upper_arm_front_right, position_m: [0, -0.38, 0]}
    to: {link: carrier_front_right}
  upper_joint_rear_left:
    <<: *upper
    from: {link: upper_arm_rear_left, position_m: [0, 0.38, 0]}
    to: {link: carrier_rear_left}
  upper_joint_rear_right:
    <<: *upper
    from: {link: upper_arm_rear_right, position_m: [0, -0.38, 0]}
    to: {link: carrier_rear_right}
  # Constant-velocity joints, free to plunge along the shaft.
  hub_front_left:
    <<: &shaft_end {stiffness: [0, 8.0e+5, 8.0e+5], damping: [0, 300, 300], twist_stiffness: 9000, twist_damping: 10}
    from: {link: drive_shaft_front_left, position_m: [0, 0.58, 0], axis: [0, 1, 0]}
    to: {link: wheel_front_left}
  hub_front_right:
    <<: *shaft_end
    from: {link: drive_shaft_front_right, position_m: [0, -0.58, 0], axis: [0, 1, 0]}
    to: {link: wheel_front_right}
  hub_rear_left:
    <<: *shaft_end
    from: {link: drive_shaft_rear_left, position_m: [0, 0.58, 0], axis: [0, 1, 0]}
    to: {link: wheel_rear_left}
  hub_rear_right:
    <<: *shaft_end
    from: {link: drive_shaft_rear_right, position_m: [0, -0.58, 0], axis: [0, 1, 0]}
    to: {link: wheel_rear_right}
  cardan_shaft_end:
    <<: *shaft_end
    twist_damping: 4
    from: {link: cardan_shaft, position_m: [-1.7, 0, 0]}
    to: {link: rear_pinion}
  # Each stands for a set of rubber mounts.
  engine_mount:
    {from: {link: engine}, to: {link: body}, stiffness: [2.0e+6, 2.0e+6, 2.0e+6], damping: [8000, 8000, 8000],
     twist_stiffness: 1.0e+5, twist_damping: 400, swing_stiffness: 2.0e+5, swing_damping: 800}
  rear_axle_mount:
    {from: {link: rear_axle}, to: {link: body}, stiffness: [2.0e+6, 2.0e+6, 2.0e+6], damping: [4000, 4000, 4000],
     twist_stiffness: 1.0e+5, twist_damping: 150, swing_stiffness: 1.5e+5, swing_damping: 150}

gears:
  clutch: {joints: {crankshaft: 1, gear_input: -1}, capacity: 400, engaged_by: clutch, stiffness: 3000}
  gearbox:
    {joints: {gear_input: 1, gear_output: -1}, capacity: 500, shifted_by: gear, ratios: [3.5, 2.1, 1.4, 1, 0.8],
     stiffness: 2000, damping: 1.5}
  # Both final drives are 3.6 to 1.
  rear_differential: {joints: {rear_pinion: 1, side_gear_rear_left: -1.8, side_gear_rear_right: -1.8}, stiffness: 4000, damping: 3}
  front_differential:
    {joints: {gear_output: 1, side_gear_front_left: -1.8, side_gear_front_right: -1.8}, capacity: 600,
     engaged_by: front_drive, stiffness: 3000, damping: 2}
  brake_front_left: {joints: {wheel_front_left: 1}, capacity: 1500, engaged_by: brake}
  brake_front_right: {joints: {wheel_front_right: 1}, capacity: 1500, engaged_by: brake}
  brake_rear_left: {joints: {wheel_rear_left: 1}, capacity: 700, engaged_by: brake}
  brake_rear_right: {joints: {wheel_rear_right: 1}, capacity: 700, engaged_by: brake}
