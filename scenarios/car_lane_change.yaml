version: 1
description: One sine of steering moves the car a lane to the left.
duration_s: 6
tick_s: 0.001
world: road
bodies:
  car: {model: car_cruising}
script:
  - {at_s: 1, joints: {car: {carrier_front_*/2: {position: 0, sine: {amplitude: 0.022, period_s: 3, cycles: 1}}}}}
expect:
  # V·r·T²/2π, with r the steady yaw rate of the amplitude.
  - {body: car, measure: y_m, equals: 3.5, within: 0.25}
  - {body: car, measure: yaw_rad, equals: 0, within: 0.005}
