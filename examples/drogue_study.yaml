# The capture envelope of the drogue, as a mesh and as the `socket` of the same sizes.
scenario: drogue.yaml
draws: 100
variables:
  x_m: {path: bodies.chaser.position_m.0, uniform: [-0.15, 0.15]}
  y_m: {path: bodies.chaser.position_m.1, uniform: [-0.15, 0.15]}
  drogue:
    choices:
      mesh: {}
      socket:
        bodies.target.shape.mesh: null
        bodies.target.shape.socket: {mouth_radius_m: 0.15, throat_radius_m: 0.025, depth_m: 0.15, bore_depth_m: 0.05, wall_m: 0.01}
columns:
  peak_n: {field: contact_n, take: max}
