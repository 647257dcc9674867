description: An arm lowers Hubble into the soft capture mechanism, 2 cm and 1° off, and goes limp once the pins are latched
scenario: soft_capture
duration_s: 60
bodies:
  servicer: {fixed: true, position_m: [0, 0.015, -0.013], rpy_deg: [0.7, 0.5, -0.5]}
  hubble: {position_m: [0.18, 0, 0], velocity_m_s: [0, 0, 0]}
  arm: {model: berthing_arm, position_m: [5.18, -10.3, 0], orientation: [0, 0, 1, 1]}
states:
  approaching:
    do: [{manipulator: {body: arm, velocity_m_s: [-0.015, 0, 0]}}]
    next: {limp: latched == 3}
  limp:
    do: [{manipulator: {body: arm, mode: limp}}]
