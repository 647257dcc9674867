version: 1
description: One RINGS vehicle charges the battery of another, 0.5 m away, through their tuned coils.
duration_s: 30
emff: {circuits: true}
bodies:
  honey:
    model: astrobee_rings
    battery: {capacity_j: 20000, charge_j: 20000}
    coil_drive: [{current_a: 8, frequency_hz: 459.441}]
  bumble:
    model: astrobee_rings
    position_m: [0.5, 0, 0]
    battery: {capacity_j: 20000, charge_j: 0}
    coil_drive: [{load_ohm: 2.9665, frequency_hz: 459.441}]   # the best load at this range
expect:
  - {body: bumble, measure: transfer_efficiency, equals: 0.49578, within: 0.0005}
  - {body: bumble, measure: battery_charge_j, equals: 2824, within: 10}
