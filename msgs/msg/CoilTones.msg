# Several tones in each of a body's coils. Those of one coil have different frequencies, and no load.
CoilDrives[] coils          # one for each coil, whose own list has its tones
