# Of all of a body's coils. Powers are means over the tick that starts at the stamp, and energies are as of the stamp.
std_msgs/Header header
float64 supplied            # W, by its drivers
float64 heat                # W, in its windings
float64 received            # W, by its loads
float64 efficiency          # what it receives, over what all bodies supply
float64 supplied_energy     # J
float64 heat_energy         # J
float64 received_energy     # J
float64 back_emf_work       # J, against the EMF of motion
float64 stored_energy       # J, in its capacitors and its share of the field
float64 charge              # J, in its battery; NaN if it has none
