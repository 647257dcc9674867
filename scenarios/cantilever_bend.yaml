version: 1
description: A flexible beam is bent by a force on its tip, and settles at the beam theory's deflection.
duration_s: 6
bodies:
  beam:
    model: cantilever
    flexible: {beam: {modes: {0: {damping_ratio: 0.2}, 1: {damping_ratio: 0.2}, 2: {damping_ratio: 0.2}}}}
script:
  - {push: {body: beam, link: tip, force_n: [0, 0.1, 0]}}
expect:
  # F·L³/3EI with EI = 12.774 N·m²; three modes hold 99.9% of it.
  - {body: beam, link: tip, measure: y_m, equals: 0.0026095, within: 0.000005}
