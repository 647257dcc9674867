# A chain of cardan joints, of any length.
version: 1
model: chain
joints:
  joint_*: {type: cardan, second_axis: [0, 0, 1]}
