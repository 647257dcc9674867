# A tug: a box with twelve thrusters and a coil. Every figure is made up.
version: 1
shape: {box: [0.4, 0.4, 0.4]}
mass_kg: 12
coils:
  - {radius_m: 0.18, turns: 200, axis: [1, 0, 0]}
thrusters:
  - {position_m: [0.2, 0.15, 0], exhaust: [1, 0, 0], thrust_n: 0.3}
  - {position_m: [0.2, -0.15, 0], exhaust: [1, 0, 0], thrust_n: 0.3}
  - {position_m: [-0.2, 0.15, 0], exhaust: [-1, 0, 0], thrust_n: 0.3}
  - {position_m: [-0.2, -0.15, 0], exhaust: [-1, 0, 0], thrust_n: 0.3}
  - {position_m: [0, 0.2, 0.15], exhaust: [0, 1, 0], thrust_n: 0.3}
  - {position_m: [0, 0.2, -0.15], exhaust: [0, 1, 0], thrust_n: 0.3}
  - {position_m: [0, -0.2, 0.15], exhaust: [0, -1, 0], thrust_n: 0.3}
  - {position_m: [0, -0.2, -0.15], exhaust: [0, -1, 0], thrust_n: 0.3}
  - {position_m: [0.15, 0, 0.2], exhaust: [0, 0, 1], thrust_n: 0.3}
  - {position_m: [-0.15, 0, 0.2], exhaust: [0, 0, 1], thrust_n: 0.3}
  - {position_m: [0.15, 0, -0.2], exhaust: [0, 0, -1], thrust_n: 0.3}
  - {position_m: [-0.15, 0, -0.2], exhaust: [0, 0, -1], thrust_n: 0.3}
