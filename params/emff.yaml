/emff:
  ros__parameters:
    model: exact          # exact, dipole or thesis_printed
    tolerance: 1.0e-9     # relative error allowed in the exact model
    circuits: false       # true drives each coil through its circuit, and counts the energy
    ac: averaged          # over a cycle; or resolved, by sub-steps
