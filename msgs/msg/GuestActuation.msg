# A guest's command to a body's coils and wheels, held until changed. An empty list leaves those as they are.
string body
CoilDrive[] coils
float64[] wheel_torques     # N·m, on each wheel
CoilDrives[] tones          # in place of coils: one for each coil, whose own list has its tones
