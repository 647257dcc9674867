version: 1
description: Astrobee deploys and pans its arm while it flies a move, and its controller takes up the reaction.
duration_s: 50
bodies:
  honey: {model: astrobee_arm}
script:
  - {at_s: 1, joints: {honey: {top_aft_arm_proximal_joint: {position: -1.5708}}}}
  - {at_s: 5, teleop: '-move -pos "1 0 0" -att 0.5'}
  - at_s: 30
    joints: {honey: {top_aft_arm_distal_joint: {position: 1}, top_aft_gripper_left_proximal_joint: {position: 0.69}}}
expect:
  - {body: honey, joint: top_aft_arm_proximal_joint, measure: joint_position, equals: -1.5708, within: 0.001}
  - {body: honey, joint: top_aft_gripper_right_proximal_joint, measure: joint_position, equals: -0.69, within: 0.001}
  - {body: honey, measure: position_error_m, target: [1, 0, 0], at_most: 0.001}
  - {body: honey, measure: yaw_rad, equals: 0.5, within: 0.002}
