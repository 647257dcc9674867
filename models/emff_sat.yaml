# A satellite with three RINGS coils, three wheels and no thrust. The coils' size and turns are the thesis's.
# Every other figure is ours.
version: 1
shape: {box: [0.3, 0.3, 0.3]}
mass_kg: 25
inertia_kg_m2: [[1.375, 0, 0], [0, 1.375, 0], [0, 0, 1.375]]   # 5 kg in each coil, and 10 kg in the box
coils:
  - &coil
    radius_m: 0.35
    turns: 100
    axis: [1, 0, 0]
    housing_radius_m: 0.025
    max_current_a: 16
    circuit: {resistance_ohm: 1, inductance_h: 0.012, capacitors_f: [3.0e-4, 1.0e-5], max_voltage_v: 48}
  - {<<: *coil, axis: [0, 1, 0]}
  - {<<: *coil, axis: [0, 0, 1]}
wheels:
  - {axis: [1, 0, 0], max_torque_n_m: 0.05, max_momentum_n_m_s: 1}
  - {axis: [0, 1, 0], max_torque_n_m: 0.05, max_momentum_n_m_s: 1}
  - {axis: [0, 0, 1], max_torque_n_m: 0.05, max_momentum_n_m_s: 1}
magnetometer: {noise_t: 1.0e-8}
