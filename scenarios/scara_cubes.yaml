description: A SCARA's compliant gripper squares, lifts and places two aluminium cubes, one of them 1 cm off
duration_s: 23
environment: {gravity_m_s2: [0, 0, -9.80665]}
materials:
  gripper:
    {stiffness: 1.0e5, stiffness_unit: N/mm, exponent: 2.2, max_damping: 1.0e4, damping_depth_m: 1.0e-4,
     friction: 0.61, dynamic_friction: 0.47, slip_speed_m_s: 1.0e-4, dynamic_speed_m_s: 0.01}
bodies:
  scara: {model: scara}
  pallet_a: {shape: {box: [0.2, 0.24, 0.02]}, fixed: true, material: gripper, position_m: [0.25, -0.17, -0.01]}
  pallet_b: {shape: {box: [0.2, 0.24, 0.02]}, fixed: true, material: gripper, position_m: [0.25, 0.17, -0.01]}
  first:                        # centred, and turned +40°
    {shape: {box: [0.05, 0.05, 0.05]}, mass_kg: 0.3375, material: gripper,
     position_m: [0.25, -0.12, 0.025], orientation: [0, 0, 0.34202, 0.93969]}
  second:                       # 1 cm off, and turned −30°
    {shape: {box: [0.05, 0.05, 0.05]}, mass_kg: 0.3375, material: gripper,
     position_m: [0.26, -0.21, 0.025], orientation: [0, 0, -0.25882, 0.96593]}
script:
  - {at_s: 0.2, joints: {scara: {lift: {position: -0.152, over_s: 0.8, smooth: true}}}}   # the guides are level with the cube
  - {at_s: 1.2, joints: {scara: {"*_holder": {effort: 45, over_s: 0.8, smooth: true}}}}   # they turn it square
  - {at_s: 2.4, joints: {scara: {lift: {position: -0.177, over_s: 0.8, smooth: true}}}}
  - {at_s: 3.4, joints: {scara: {"*_holder": {effort: 66, over_s: 0.8, smooth: true}}}}   # 34 N, after the spring
  - {at_s: 4.4, joints: {scara: {lift: {position: -0.101, over_s: 0.8, smooth: true}}}}
  - {at_s: 5.4, joints: {scara: {shoulder: {position: 0.197845, over_s: 1.5, smooth: true}, elbow: {position: 0.770829, over_s: 1.5, smooth: true},
      turn: {position: -0.968674, over_s: 1.5, smooth: true}}}}
  - {at_s: 7.4, joints: {scara: {lift: {position: -0.177, over_s: 0.8, smooth: true}}}}
  - {at_s: 8.4, joints: {scara: {"*_holder": {effort: 0, over_s: 0.8, smooth: true}}}}
  - {at_s: 9.4, joints: {scara: {lift: {position: -0.100, over_s: 0.8, smooth: true}}}}
  - {at_s: 10.4, joints: {scara: {shoulder: {position: -1.199475, over_s: 1.5, smooth: true}, elbow: {position: 0.770829, over_s: 1.5, smooth: true},
      turn: {position: 0.428646, over_s: 1.5, smooth: true}}}}
  - {at_s: 12.2, joints: {scara: {lift: {position: -0.152, over_s: 0.8, smooth: true}}}}
  - {at_s: 13.2, joints: {scara: {"*_holder": {effort: 45, over_s: 0.8, smooth: true}}}}
  - {at_s: 14.4, joints: {scara: {lift: {position: -0.177, over_s: 0.8, smooth: true}}}}
  - {at_s: 15.4, joints: {scara: {"*_holder": {effort: 66, over_s: 0.8, smooth: true}}}}
  - {at_s: 16.4, joints: {scara: {lift: {position: -0.101, over_s: 0.8, smooth: true}}}}
  - {at_s: 17.4, joints: {scara: {shoulder: {position: -0.474288, over_s: 1.5, smooth: true}, elbow: {position: 1.380313, over_s: 1.5, smooth: true},
      turn: {position: -0.906026, over_s: 1.5, smooth: true}}}}
  - {at_s: 19.4, joints: {scara: {lift: {position: -0.177, over_s: 0.8, smooth: true}}}}
  - {at_s: 20.4, joints: {scara: {"*_holder": {effort: 0, over_s: 0.8, smooth: true}}}}
  - {at_s: 21.4, joints: {scara: {lift: {position: -0.100, over_s: 0.8, smooth: true}}}}
expect:                         # the jaws centre a cube along their travel, x, and not across it
  - {body: first, measure: z_m, peak: true, equals: 0.101, within: 0.002}
  - {body: scara, sensor: left_pad, measure: sensor_force_n, at_s: 7.3, equals: 34, within: 1.5}
  - {body: first, measure: position_error_m, target: [0.25, 0.21, 0.025], at_most: 0.001}
  - {body: first, measure: attitude_error_deg, target: [0, 0, 0, 1], at_most: 2.5}
  - {body: second, measure: z_m, peak: true, equals: 0.101, within: 0.002}
  - {body: scara, sensor: left_pad, measure: sensor_force_n, at_s: 19.3, equals: 34, within: 1.5}
  - {body: second, measure: x_m, equals: 0.25, within: 0.002}
  - {body: second, measure: position_error_m, target: [0.25, 0.12, 0.025], at_most: 0.01}
  - {body: second, measure: attitude_error_deg, target: [0, 0, 0, 1], at_most: 2.5}
