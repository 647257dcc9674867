description: A few ticks, with a spawn, a goal, a current and a push.
duration_s: 0.08
bodies:
  honey: {model: astrobee_rings, position_m: [0, 0, 5], coil_current_a: [5]}
script:
  - {at_s: 0, spawn: {bumble: {model: astrobee_rings, position_m: [1, 0, 5], coil_current_a: [5]}}}
  - {at_s: 0, teleop: '-ns honey -move -pos "0.2 0 5"'}
  - {at_s: 0.03, current: {honey: [10]}}
  - {at_s: 0.03, push: {body: bumble, force_n: [0, 1, 0]}}
expect:
  - {body: honey, measure: x_m, at_least: 0}
