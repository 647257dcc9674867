# The passive half of the Common Berthing Mechanism.
# Every figure is ours.
version: 1
material: cbm
materials:
  cbm: {stiffness: 1.0e8, exponent: 1.5, max_damping: 2000, damping_depth_m: 1.0e-4, friction: 0.15, slip_speed_m_s: 1.0e-3}
shapes:
  ring:                         # its face is also the plungers' strike plate
    socket: {mouth_radius_m: 0.9, throat_radius_m: 0.9, depth_m: 0.28, wall_m: 0.12}
    orientation: [0, -1, 0, 1]
    pair: ring
  socket1:
    link: quarter1
    socket: &socket {mouth_radius_m: 0.025, throat_radius_m: 0.011, depth_m: 0.02, bore_depth_m: 0.02, wall_m: 0.01}
    position_m: &place [0, 0.678823, 0.678823]
    orientation: [0, -1, 0, 1]
    pair: pin
  socket2: {link: quarter2, socket: *socket, position_m: *place, orientation: [0, -1, 0, 1], pair: pin}
  socket3: {link: quarter3, socket: *socket, position_m: *place, orientation: [0, -1, 0, 1], pair: pin}
  socket4: {link: quarter4, socket: *socket, position_m: *place, orientation: [0, -1, 0, 1], pair: pin}
ports:
  ring: {fits: cbm}
  grapple: {fits: grapple, position_m: [3.5, -2.2, 0], orientation: [0, 0, 1, 1]}
