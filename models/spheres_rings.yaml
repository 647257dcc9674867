# RINGS on its first carrier, a SPHERES satellite with twelve on-off gas thrusters. The coil is the thesis's.
# Ours: every figure of the satellite (4.16 kg, 0.023 kg·m²), which takes the Astrobee's place in the thesis's totals.
version: 1
shape: {sphere: 0.11}
mass_kg: 19.154
inertia_kg_m2: [[0.835, 0.045, 0.198], [0.045, 0.915, 0.129], [0.198, 0.129, 0.547]]
drag_area_m2: 0.02
coils:
  - radius_m: 0.35
    turns: 100
    axis: [1, 0, 0]
    housing_radius_m: 0.025
    circuit: {resistance_ohm: 1, inductance_h: 0.012, capacitors_f: [3.0e-4, 1.0e-5], max_voltage_v: 48}   # ours
thrusters:
  - {position_m: [0.05, 0.0965, 0], exhaust: [1, 0, 0], thrust_n: 0.11, on_off: true}
  - {position_m: [0.05, -0.0965, 0], exhaust: [1, 0, 0], thrust_n: 0.11, on_off: true}
  - {position_m: [-0.05, 0.0965, 0], exhaust: [-1, 0, 0], thrust_n: 0.11, on_off: true}
  - {position_m: [-0.05, -0.0965, 0], exhaust: [-1, 0, 0], thrust_n: 0.11, on_off: true}
  - {position_m: [0, 0.05, 0.0965], exhaust: [0, 1, 0], thrust_n: 0.11, on_off: true}
  - {position_m: [0, 0.05, -0.0965], exhaust: [0, 1, 0], thrust_n: 0.11, on_off: true}
  - {position_m: [0, -0.05, 0.0965], exhaust: [0, -1, 0], thrust_n: 0.11, on_off: true}
  - {position_m: [0, -0.05, -0.0965], exhaust: [0, -1, 0], thrust_n: 0.11, on_off: true}
  - {position_m: [0.0965, 0, 0.05], exhaust: [0, 0, 1], thrust_n: 0.11, on_off: true}
  - {position_m: [-0.0965, 0, 0.05], exhaust: [0, 0, 1], thrust_n: 0.11, on_off: true}
  - {position_m: [0.0965, 0, -0.05], exhaust: [0, 0, -1], thrust_n: 0.11, on_off: true}
  - {position_m: [-0.0965, 0, -0.05], exhaust: [0, 0, -1], thrust_n: 0.11, on_off: true}
