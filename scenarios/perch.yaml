description: Astrobee backs onto a handrail, grips it, stops its fans, and then pans and tilts its own body
duration_s: 170
bodies:
  honey:
    model: astrobee_arm
    position_m: [0.6, 0, 0]
    joints: {top_aft_arm_proximal_joint: {position: -1.5708}}
    load_sensors: {wrist: {joint: top_aft_arm_distal_joint}}
  rail: {model: handrail}
script:
  - {at_s: 0, arm: "-open"}
  - {at_s: 4, teleop: '-move -pos "0.3775 0 0" -mode precision -nocollision'}
  - {at_s: 25, arm: "-close"}
  - {at_s: 27, teleop: "-idle -mode off"}
  - {at_s: 50, arm: "-pan 30"}
  - {at_s: 100, arm: "-tilt 25"}
expect:
  - {body: honey, measure: nozzle_thrust_n, peak: true, from_s: 45, at_most: 0}
  - {body: honey, measure: yaw_rad, at_s: 99, equals: -0.5236, within: 0.05}
  - {body: honey, measure: speed_m_s, at_most: 0.001}
