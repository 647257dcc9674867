version: 1
description: The car drives over long waves, which its body follows.
duration_s: 6
tick_s: 0.001
world: road
environment:
  road: {profile: sine, start_m: 20, height_m: 0.03, length_m: 50}
bodies:
  car: {model: car_cruising}
expect:
  - {body: car, measure: z_m, peak: true, equals: 0.577, within: 0.008}
  - {body: car, measure: roll_rad, peak: true, at_most: 0.001}
