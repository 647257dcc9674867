# For every robot. Figures are NASA's unless marked as ours.
/**:
  ros__parameters:
    default_mode: nominal
    gains:
      pos_kp: 0.6
      pos_ki: 0.0001
      vel_kd: 1.2
      att_kp: 4.0                     # on the quaternion's vector part, about half the angle
      att_ki: 0.002
      omega_kd: 3.2
      max_pos_integral_m_s2: 0.12
      max_att_integral_rad_s2: 1.6
    planner:
      accel_share: 0.5                # of the mode's accelerations, when not facing forward
      fan_share: 0.8                  # ours: of the fans' wrench; the rest is kept for corrections
      already_there_m: 0.05
      already_there_rad: 0.0872
      stopped_m_s: 0.02
      stopped_rad_s: 0.02
      violation_s: 1.0                # a move aborts after this long outside the mode's tolerance
      settled_m: 0.005                # ours: a move ends once this near its goal,
      settled_rad: 0.0087
      settle_s: 10.0                  # ours: or this long after its plan,
      endpoint_tolerance_m: 0.1       # and then fails if it is further off than this
      endpoint_tolerance_rad: 0.0872  # (the angle is ours)
    modes:
      "off":
        gear: 0
        max_velocity_m_s: 1.0
        max_accel_m_s2: 1.0
        max_omega_rad_s: 3.1415
        max_alpha_rad_s2: 0.175
        tolerance_m: 0.1
        tolerance_rad: 0.1745
      quiet:
        gear: 1
        max_velocity_m_s: 0.02
        max_accel_m_s2: 0.002
        max_omega_rad_s: 0.0174
        max_alpha_rad_s2: 0.0174
        tolerance_m: 0.1
        tolerance_rad: 0.1745
      nominal:
        gear: 2
        max_velocity_m_s: 0.2
        max_accel_m_s2: 0.0175
        max_omega_rad_s: 0.1745
        max_alpha_rad_s2: 0.1745
        tolerance_m: 0.2
        tolerance_rad: 0.3491
      difficult:
        gear: 3
        max_velocity_m_s: 0.4
        max_accel_m_s2: 0.02
        max_omega_rad_s: 0.5236
        max_alpha_rad_s2: 0.25
        tolerance_m: 0.2
        tolerance_rad: 0.349
      precision:
        gear: 3
        max_velocity_m_s: 0.02
        max_accel_m_s2: 0.01
        max_omega_rad_s: 0.1745
        max_alpha_rad_s2: 0.1745
        tolerance_m: 0.1
        tolerance_rad: 0.1745
