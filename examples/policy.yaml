version: 1
description: The policy that train_policy.py has learnt, given as policy.py:Learnt, flies an Astrobee to the origin.
duration_s: 30
guests: [controller]
bodies:
  robot: {model: astrobee, position_m: [0.25, -0.2, 0.15], rpy_deg: [10, -12, 15]}
expect:
  - {body: robot, measure: position_error_m, target: [0, 0, 0], at_most: 0.02}
  - {body: robot, measure: attitude_error_deg, target: [0, 0, 0, 1], at_most: 2}
