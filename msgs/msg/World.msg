# Everything that is constant in a simulation: bodies, models, materials and parameters.
uint32 format_version       # of the JSON
uint64 epoch                # tells simulations on one graph apart; 0 in a bag
uint32 revision             # rises with each spawn or parameter change
string json
