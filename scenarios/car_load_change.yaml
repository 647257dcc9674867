version: 1
description: In a bend the driver first accelerates, and then lifts off.
duration_s: 6
tick_s: 0.001
world: road
bodies:
  car: {model: car_cruising}
script:
  - {at_s: 0.5, joints: {car: {carrier_front_*/2: {position: 0.03, over_s: 0.3}}}}
  - {at_s: 2, joints: {car: {crankshaft: {effort: 150, over_s: 0.2}}}}
  - {at_s: 4, joints: {car: {crankshaft: {effort: -40, over_s: 0.1}}}}
expect:
  # The torque at the wheels over the mass, with a tenth more for what turns, less the tyres' drag in the bend.
  - {body: car, measure: longitudinal_accel_m_s2, at_s: 3.9, equals: 1.1, within: 0.15}
  - {body: car, measure: longitudinal_accel_m_s2, equals: -0.37, within: 0.15}
