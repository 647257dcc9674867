# What one coil carries in the tick that starts at the stamp, at its strongest frequency.
float64 current             # A, RMS if it has a frequency; it may be negative
float64 frequency           # Hz
float64 phase               # rad
float64 voltage             # V, at its peak; 0 for a coil that has no circuit
bool clipped                # by its limit of current or voltage, or by an empty battery
