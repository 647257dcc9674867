description: The same capture between two vehicles that flex, each along its axis and across it. The modes are ours
scenario: soft_capture
bodies:
  servicer:
    flexible:
      body:
        modes:
          - {frequency_hz: 1.5, damping_ratio: 0.005, shapes: {deck: [0.003, 0, 0, 0, 0, 0]}}
          - {frequency_hz: 2, damping_ratio: 0.005, shapes: {deck: [0, 0.003, 0, 0, 0, 0.001]}}
  hubble:
    position_m: [0.140208, 0.01, 0]
    flexible:
      body:
        modes:
          - {frequency_hz: 1, damping_ratio: 0.005, shapes: {interface: [0.003, 0, 0, 0, 0, 0]}}
          - {frequency_hz: 1.2, damping_ratio: 0.005, shapes: {interface: [0, 0.003, 0, 0, 0, -0.001]}}
