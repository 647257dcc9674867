/dynamics:
  ros__parameters:
    tick_s: 0.016                       # Astrobee's 62.5 Hz
    worlds:
      free:                             # no gravity, drag or walls; fans still work
        gravity_m_s2: [0.0, 0.0, 0.0]
        air_density_kg_m3: 0.0
        up: [0.0, 0.0, 1.0]
      iss:                              # cabin air; +X forward, +Y starboard, +Z down
        gravity_m_s2: [0.0, 0.0, 0.0]
        air_density_kg_m3: 1.225
        up: [0.0, 0.0, -1.0]
        scenery: jem dock               # the walls of the Japanese module, and Astrobee's dock
        range_sensing: true
        zones:                          # the keep-ins are NASA's, and the keep-out is ours
          jem_cabin: {keep: in, from_m: [9.859, -9.236, 3.783], to_m: [11.995, -2.753, 5.918]}
          jem_dock_end: {keep: in, from_m: [9.536, -11.636, 3.751], to_m: [12.336, -9.236, 5.951]}
          jem_hatch: {keep: in, from_m: [10.275, -2.753, 4.191], to_m: [11.596, -1.836, 5.512]}
          jem_airlock: {keep: out, from_m: [10.2, -11.636, 4.65], to_m: [11.6, -10.6, 5.951]}
      granite:                          # a table with its top at z = 0, and +Z down; its size is ours
        gravity_m_s2: [0.0, 0.0, 9.80665]
        air_density_kg_m3: 1.225
        up: [0.0, 0.0, -1.0]
        scenery: granite_table
        air_bearing: true
        range_sensing: true
        zones:
          table: {keep: in, from_m: [-1.0, -1.0, -1.4], to_m: [1.0, 1.0, 0.5]}
      orbit:                            # axes that go round with an orbit: +X up, +Y along track
        gravity_m_s2: [0.0, 0.0, 0.0]
        air_density_kg_m3: 0.0
        up: [1.0, 0.0, 0.0]
        orbit:                          # by default a circle 420 km up, inclined by 51.6°
          j2: true
          gravity_gradient: true
          drag: true
          sunlight_pressure: true
          eclipses: true
          earth_field: true
      road:                             # gravity, and a level road at z = 0 that only tyres feel
        gravity_m_s2: [0.0, 0.0, -9.81]
        air_density_kg_m3: 0.0
        up: [0.0, 0.0, 1.0]
        road:
          profile: flat
          start_m: 0.0
          height_m: 0.0
          length_m: 1.0
