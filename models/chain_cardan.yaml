version: 1
model: chain
joints:
  joint_*: {type: cardan, second_axis: [0, 0, 1]}
