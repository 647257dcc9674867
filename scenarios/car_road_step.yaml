version: 1
description: The car drives up a 4 cm step.
duration_s: 4
tick_s: 0.001
world: road
environment:
  road: {profile: step, start_m: 20, height_m: 0.04, length_m: 0.3}
bodies:
  car: {model: car_cruising}
expect:
  - {body: car, measure: z_m, equals: 0.583, within: 0.005}
  - {body: car, measure: pitch_rad, equals: 0, within: 0.005}
