version: 1
description: The left wheels rise as the right ones fall, and the body rolls.
duration_s: 6
tick_s: 0.001
world: road
environment:
  road: {profile: torsion, start_m: 20, height_m: 0.03, length_m: 50}
bodies:
  car: {model: car_cruising}
expect:
  # 3 cm at half of the 1.56 m track.
  - {body: car, measure: roll_rad, peak: true, equals: 0.04, within: 0.008}
