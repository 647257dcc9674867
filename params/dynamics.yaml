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
      road:                             # gravity, and a level road at z = 0 that only tyres feel
        gravity_m_s2: [0.0, 0.0, -9.81]
        air_density_kg_m3: 0.0
        up: [0.0, 0.0, 1.0]
        road:
          profile: flat
          start_m: 0.0
          height_m: 0.0
          length_m: 1.0
