# Energy and momentum of all the bodies together. They are constant only while nothing outside acts.
std_msgs/Header header
float64 kinetic_energy      # J, without the spin of impellers and wheels
float64 gravity_energy      # J, zero at the world's origin
float64 magnetic_energy     # J, the potential of coils and magnets at steady currents
float64 spring_energy       # J, in springs, modes, stops and bushings; not in contact, tyres, couplings or gears
geometry_msgs/Vector3 momentum          # N·s
geometry_msgs/Vector3 angular_momentum  # N·m·s, about the world's origin, with that spin
