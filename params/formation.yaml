# Every value here is ours.
/formation:
  ros__parameters:
    controller: central             # or decentralised, in which each pair of neighbours has its own frequency
    model: exact                    # what the controller takes the coils to be: exact or dipole
    frequency_hz: 83.882            # of the central controller's currents, to which RINGS is tuned; 0 is DC
    frequency_step_hz: 1.0          # the decentralised controller's frequencies are whole multiples of this
    max_current_a: 16.0             # for a coil that has no limit of its own
    period_s: 0.1                   # between two solutions for the currents
    bandwidth_rad_s: 0.3            # at most; it is lower where the coils are weak, or period_s long
    attitude_bandwidth_rad_s: 0.7
    plan_share: 0.5                 # of what coils, wheels and fans have to spare; the rest is for corrections
    settled_m: 0.001                # a goal is done once this near,
    settled_rad: 0.01
    settle_s: 600.0                 # and fails if it is not, this long after its plan
    tolerance_m: 0.5                # this far off the plan, it lets its members go, and the run fails
    tolerance_rad: 0.5              # it also fails if a member turns this far off, once they are in formation
    unload_above: 0.3               # wheels are evened out when one is off the mean by this share of the room left,
    unload_until: 0.1               # until it is this near
    dump_above: 0.05                # wheels that are fuller than this are emptied against the Earth's field; 1 is never
    battery_reserve: 0.05           # the share of a battery that the coils leave in it
