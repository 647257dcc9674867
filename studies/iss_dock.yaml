version: 1
description: Astrobee docks on its filter from anywhere near the approach pose. The allowable is ours
scenario: iss_dock
set:
  duration_s: 300
  script: [{dock: -dock -berth 1}]
  expect: []
  bodies.honey.orientation: [0, 0, 0, 1]
  signals:
    held: {body: honey, other: dock, measure: latched}
    mount_n: {body: dock, sensor: mount, measure: sensor_force_n}
  stop: {held: {when: held, for_s: 6}}
  outcomes: {docked: held, missed: true}
draws: 200
variables:
  y_m: {path: bodies.honey.position_m.1, uniform: [-10.1, -9.3]}
  z_m: {path: bodies.honey.position_m.2, uniform: [4.1, 4.7]}
  x_m: {path: bodies.honey.position_m.0, uniform: [10.2, 10.9]}
  roll_deg: {path: bodies.honey.rpy_deg.0, uniform: [-180, 180]}
  pitch_deg: {path: bodies.honey.rpy_deg.1, uniform: [-90, 90]}
  yaw_deg: {path: bodies.honey.rpy_deg.2, uniform: [-180, 180]}
  noise: {drawn_seed: true}
columns:
  mount_n: {field: mount_n, take: max, allowable: 100}
