# NASA's Astrobee, with its fans and IMU.
# What astrobee.urdf cannot say. Figures are NASA's, converted to SI; docs/models.md explains them.
version: 1
drag_area_m2: 0.097548          # drag coefficient 1.05 on one square foot
imu: {position_m: [0.0247, 0.0183, 0.0094], orientation: [0, 0, 1, 1]}   # turned 90° about z
fans:
  air_density_kg_m3: 1.2
  impeller_diameter_m: 0.1397
  impeller_inertia_kg_m2: 0.001
  ramp_rad_s2: 20.9439510       # 200 rpm/s
  gears_rad_s: [209.439510, 261.799388, 293.215314]   # 2000, 2500 and 2800 rpm
  flap_length_m: 0.01359662
  flap_shut_rad: 0.2736676      # 15.68°
  flap_open_rad: 1.3946926      # 79.91°
  flap_lag_s: 0.05
  pressure_curve:               # effective open area in m², pressure coefficient
    - [0.0042, 0.05240]
    - [0.0046, 0.04808]
    - [0.0050, 0.04409]
    - [0.0055, 0.03958]
    - [0.0060, 0.03559]
    - [0.0065, 0.03207]
    - [0.0070, 0.02899]
    - [0.0080, 0.02390]
    - [0.0090, 0.01995]
    - [0.0100, 0.01686]
    - [0.0110, 0.01440]
    - [0.0120, 0.01243]
    - [0.0130, 0.01082]
    - [0.0140, 0.00950]
    - [0.0155, 0.00792]
  modules:
    - spin_axis: [0, 1, 0]
      leak_area_m2: 0.0044667
      nozzles:
        - {position_m: [0.1524, 0.101854, -0.039624], exhaust: [1, 0, 0], discharge_coefficient: 0.914971, width_m: 0.127}
        - {position_m: [-0.1524, 0.101854, 0.039624], exhaust: [-1, 0, 0], discharge_coefficient: 0.755778, width_m: 0.127}
        - {position_m: [0.071882, 0.1524, 0.071882], exhaust: [0, 1, 0], discharge_coefficient: 0.940763, width_m: 0.07112}
        - {position_m: [-0.071882, 0.1524, -0.071882], exhaust: [0, 1, 0], discharge_coefficient: 0.79211, width_m: 0.07112}
        - {position_m: [-0.067564, 0.101854, 0.1524], exhaust: [0, 0, 1], discharge_coefficient: 0.924019, width_m: 0.07112}
        - {position_m: [0.067564, 0.101854, -0.1524], exhaust: [0, 0, -1], discharge_coefficient: 0.93032, width_m: 0.07112}
    - spin_axis: [0, -1, 0]
      leak_area_m2: 0.0042273
      nozzles:
        - {position_m: [-0.1524, -0.101854, -0.039624], exhaust: [-1, 0, 0], discharge_coefficient: 0.947114, width_m: 0.127}
        - {position_m: [0.1524, -0.101854, 0.039624], exhaust: [1, 0, 0], discharge_coefficient: 0.764469, width_m: 0.127}
        - {position_m: [-0.071882, -0.1524, 0.071882], exhaust: [0, -1, 0], discharge_coefficient: 1.0, width_m: 0.07112}
        - {position_m: [0.071882, -0.1524, -0.071882], exhaust: [0, -1, 0], discharge_coefficient: 0.904809, width_m: 0.07112}
        - {position_m: [0.067564, -0.101854, 0.1524], exhaust: [0, 0, 1], discharge_coefficient: 0.936556, width_m: 0.07112}
        - {position_m: [-0.067564, -0.101854, -0.1524], exhaust: [0, 0, -1], discharge_coefficient: 0.893795, width_m: 0.07112}
ports:
  aft: {fits: astrobee, position_m: [-0.1595, 0, 0]}   # ours: the middle of the aft face
