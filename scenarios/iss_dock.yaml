description: Astrobee docks in berth 1 on its filter, rests there with its impellers stopped, and undocks
world: iss
duration_s: 130
bodies:
  honey: {model: astrobee, position_m: [10.7, -9.5, 4.6], orientation: [0, 0, 0.38, 0.92], navigation: filter}
script:
  - {at_s: 1, dock: "-dock -berth 1"}
  - {at_s: 85, dock: "-undock"}
expect:
  - {body: honey, measure: latched, other: dock, at_s: 84, equals: 1, within: 0}
  - {body: honey, measure: position_error_m, target: [9.7862, -9.8065, 4.2956], at_s: 84, at_most: 0.005}
  - {body: dock, sensor: mount, measure: sensor_force_n, peak: true, at_most: 100}
  - {body: honey, measure: position_error_m, target: [10.2862, -9.8065, 4.2956], at_most: 0.02}
