version: 1
description: A chain of cardan joints is let go aslant, with a twirl, and is damped until it hangs straight.
duration_s: 30
environment: {gravity_m_s2: [0, 0, -9.81]}
bodies:
  chain: {model: chain_cardan, orientation: [0, 1, 0, 2], joints: {joint_*: {damping: 1}, joint_1/2: {velocity: 1}}}
expect:
  - {body: chain, link: link_5, measure: position_error_m, target: [0, 0, -0.8], at_most: 0.02}
