# A SCARA arm with a compliant gripper.
# The springs and the material are the paper's final ones, in SI units. The servos are ours.
version: 1
fixed: true
material: gripper
materials:
  gripper: {stiffness: 1.0e5, stiffness_unit: N/mm, exponent: 2.2, max_damping: 1.0e4, friction: 0.61, dynamic_friction: 0.47}
joints:
  shoulder: {drive: position, position: -1.369328, servo_stiffness: 1000, servo_damping: 45}
  elbow: {drive: position, position: 1.380313, servo_stiffness: 400, servo_damping: 16}
  lift: {drive: position, position: -0.1, servo_stiffness: 10000, servo_damping: 300}
  turn: {drive: position, position: -0.010986, servo_stiffness: 30, servo_damping: 1}
  pivot: {stiffness: 0.859, damping: 0.0573}
  tool_base: {stiffness: 0.053, damping: 0.013}
  "*_pad": {stiffness: 0.573, damping: 0.0286}
  "*_holder": {stiffness: 1000, damping: 10, rest: -0.002}   # they open, with a preload of 2 N
  "*_guide": {type: ball}
load_sensors:
  wrist: {joint: pivot}
  left_pad: {link: left_pad}
