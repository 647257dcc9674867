version: 1
description: The Common Berthing Mechanism from 3 cm off in eight directions, with 1° about each axis. The allowable is ours
scenario: berthing
set: {expect: []}
variables:
  bearing_deg:
    choices:
      "0": {bodies.station.position_m: [0, 0.03, 0]}
      "45": {bodies.station.position_m: [0, 0.02121, 0.02121]}
      "90": {bodies.station.position_m: [0, 0, 0.03]}
      "135": {bodies.station.position_m: [0, -0.02121, 0.02121]}
      "180": {bodies.station.position_m: [0, -0.03, 0]}
      "225": {bodies.station.position_m: [0, -0.02121, -0.02121]}
      "270": {bodies.station.position_m: [0, 0, -0.03]}
      "315": {bodies.station.position_m: [0, 0.02121, -0.02121]}
  turn: {path: bodies.station.rpy_deg, grid: [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}
columns:
  gap_m: {field: gap_m, take: final, allowable: 0.002}
  lips_held: {field: lips_held, take: max}   # the bolts then take some of their load
  crank_rad: {field: least_rad, take: final}
  latch1_n: {field: latch1_n, take: max, allowable: 1500}
