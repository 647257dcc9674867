# A 50 kg satellite for mission studies: three coils 1.5 m across, three wheels, a solar panel and no thrust.
# Every figure is ours.
version: 1
shape: {box: [0.5, 0.5, 0.5]}
mass_kg: 50
inertia_kg_m2: [[6.0, 0, 0], [0, 6.5, 0], [0, 0, 7.0]]
drag_area_m2: 1.1                 # the drag coefficient times the frontal area
sunlight_area_m2: 0.6
pressure_centre_m: [0.02, 0, 0.01]
coils:
  - &coil
    radius_m: 0.75
    turns: 150
    axis: [1, 0, 0]
    housing_radius_m: 0.03
    max_current_a: 40
    circuit: {resistance_ohm: 0.1, inductance_h: 0.078, capacitors_f: [4.6154e-5], max_voltage_v: 100}
  - {<<: *coil, axis: [0, 1, 0]}
  - {<<: *coil, axis: [0, 0, 1]}
wheels:
  - {axis: [1, 0, 0], max_torque_n_m: 0.1, max_momentum_n_m_s: 4}
  - {axis: [0, 1, 0], max_torque_n_m: 0.1, max_momentum_n_m_s: 4}
  - {axis: [0, 0, 1], max_torque_n_m: 0.1, max_momentum_n_m_s: 4}
panels:
  - {area_m2: 0.8, normal: [1, 0, 0], position_m: [0.25, 0, 0], efficiency: 0.28}   # it faces away from the Earth
battery: {capacity_j: 1.08e6, charge_j: 9.0e5, load_w: 20}                          # 300 W·h
navigation: filter
