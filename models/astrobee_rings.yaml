# Astrobee inside a RINGS coil. Mass, inertia, turns and radius are the thesis's.
# Ours: the coil and the centre of mass lie at the origin, and the housing is 75 cm across.
version: 1
model: astrobee
mass_kg: 24.578
com_m: [0, 0, 0]
inertia_kg_m2: [[0.999, 0.045, 0.198], [0.045, 1.079, 0.129], [0.198, 0.129, 0.711]]
coils:
  - radius_m: 0.35
    turns: 100
    axis: [1, 0, 0]
    housing_radius_m: 0.025
    circuit: {resistance_ohm: 1, inductance_h: 0.012, capacitors_f: [3.0e-4, 1.0e-5], max_voltage_v: 48}   # ours
