version: 1
description: Two RINGS vehicles dock on their coils from dispersed starts, on noisy navigation. The allowables are ours
scenario: rings_dock
set:
  duration_s: 400
  script: [{formation: {dock: true}}]
  expect: []
  bodies.honey.navigation: filter
  bodies.bumble.navigation: filter
  signals:
    held: {body: honey, other: bumble, measure: latched}
    front_n: {body: honey, sensor: front, measure: sensor_force_n}
  stop: {held: {when: held, for_s: 2}}
  outcomes: {docked: held, missed: true}
draws: 100
variables:
  x_m: {path: bodies.bumble.position_m.0, uniform: [0.9, 1.6]}
  y_m: {path: bodies.bumble.position_m.1, normal: [0, 0.2]}
  z_m: {path: bodies.bumble.position_m.2, normal: [5, 0.2]}
  yaw_deg: {path: bodies.bumble.rpy_deg.2, normal: [0, 15]}
  noise: {drawn_seed: true}
screen: {}
columns:
  front_n: {field: front_n, take: max, allowable: 100}
  current_a: {field: /honey/emff/coil_current.data.0, take: peak, allowable: 16}
