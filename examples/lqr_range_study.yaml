version: 1
description: The LQR of lqr_range.py, from other starts and with a partner of another mass. Give it with --controller.
scenario: lqr_range.yaml
draws: 20
variables:
  x_m: {path: bodies.bumble.position_m.0, uniform: [0.495, 0.505]}
  mass_kg: {path: bodies.bumble.mass_kg, normal: [24.578, 0.05]}
columns:
  current_a: {field: /bumble/emff/coil_current.data.0, take: peak, allowable: 16}
