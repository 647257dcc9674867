version: 1
description: At 20 m/s the front wheels are turned by 0.02 rad and held.
duration_s: 5
tick_s: 0.001
world: road
bodies:
  car: {model: car_cruising}
script:
  - {at_s: 1, joints: {car: {carrier_front_*/2: {position: 0.02, over_s: 0.1}}}}
expect:
  # The single-track formula, V·δ/(L + K·V²), to 5%.
  - {body: car, measure: yaw_rate_rad_s, equals: 0.111, within: 0.0055}
  - {body: car, measure: lateral_accel_m_s2, equals: 2.22, within: 0.11}
  - {body: car, measure: roll_rad, at_least: 0.005, at_most: 0.04}
