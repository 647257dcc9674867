# A four-bar linkage: a closed loop.
version: 1
loops:
  pin:
    type: revolute
    from: {link: coupler, position_m: [0.6, 0, 0], axis: [0, 0, 1]}
    to: {link: rocker, position_m: [0.4, 0, 0]}
joints:
  crank: {position: 1.5707963267948966, velocity: 2}
  # This chooses the branch. Assembly finds the coupler's angle and the other rates.
  rocker: {position: 1.400747376356}
