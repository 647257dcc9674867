/contact:
  ros__parameters:
    max_substeps: 100000      # per tick, for one group of touching bodies
    record_substeps: false    # every sub-step's points, on /contact_substeps
    tolerance: 1.0e-6         # of one sub-step's error in a speed, as a share of it
    integrator: auto          # precise, fast, or auto: precise until that costs too much
    halvings: 0               # of every sub-step, to check that a result does not depend on them
    # For bodies that name no material. Our assumption: a padded bumper.
    default_material:
      stiffness: 1.0e+6       # N/m^exponent
      exponent: 1.5
      max_damping: 1000.0     # N·s/m
      damping_depth_m: 1.0e-4
      friction: 0.3
      slip_speed_m_s: 1.0e-3
