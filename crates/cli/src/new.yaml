# Who is where, what happens when, and what should come of it. Everything is SI.
#
#   lodestone check FILE        shows what was understood
#   lodestone run FILE          flies it with no ROS, and writes a bag and a report
#   lodestone up FILE --view    flies it as ROS 2 nodes, and shows it in a browser
#
# Any value can be changed for one run: --set bodies.honey.mass_kg=30
version: 1
description: Honey flies half a metre and turns, and then its coil draws Bumble nearer.
duration_s: 30                  # leave it out to run until Ctrl-C
seed: 1                         # of all sensor noise
world: free                     # no gravity, drag or walls; or iss, granite, orbit, road
emff:
  model: exact                  # the force between coils; or dipole

bodies:
  honey:                        # its name is its ROS namespace: /honey/loc/pose
    model: astrobee_rings       # one of `lodestone list models`, or the path of a URDF
    position_m: [0, 0, 5]
    orientation: [0, 0, 0, 1]   # x, y, z, w; rpy_deg: [0, 0, 90] also turns it
    navigation: truth           # or filter, which flies on noisy sensors
  bumble:
    model: astrobee_rings
    position_m: [1.5, 0, 5]
    propulsion: idle            # it drifts; by default a robot holds its pose
    coil_current_a: [13.7]      # one for each coil
  # A body may be a plain shape instead of a model:
  # ball: {shape: {sphere: 0.05}, mass_kg: 2, position_m: [0, 1, 5], velocity_m_s: [0, -0.1, 0]}

# Each line has a time and one order. A goal that fails also fails the run.
script:
  - {at_s: 1, teleop: '-ns honey -move -pos "0.5 0 5" -att 0.1'}    # see `lodestone teleop -help`
  - {at_s: 24, current: {honey: [5]}}
  # - {at_s: 26, push: {body: bumble, force_n: [0, 0.1, 0], for_s: 1}}

# The run fails, with exit status 1, unless all of these hold. They are judged at the end, at_s, or at their peak.
expect:
  - {body: honey, measure: position_error_m, target: [0.5, 0, 5], at_s: 24, at_most: 0.01}
  - {body: honey, measure: yaw_rad, at_s: 24, equals: 0.1, within: 0.01}
  - {body: honey, measure: separation_m, other: bumble, at_most: 0.99}
  - {body: honey, measure: contact_force_n, peak: true, at_most: 0}
