# What one coil is to carry: DC, or sqrt(2) * current * cos(2 pi * frequency * t + phase) on the simulation's clock.
float64 current             # A, RMS if it has a frequency
float64 frequency           # Hz; 0 is DC
float64 phase               # rad
float64 load                # ohms; above 0 the coil is not driven, but feeds this load, tuned to the frequency
