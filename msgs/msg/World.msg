# Everything that is constant in a simulation: bodies, models, materials and parameters.
uint32 format_version       # of the JSON
uint32 revision             # rises with each spawn or parameter change
string json
