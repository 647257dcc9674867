/emff:
  ros__parameters:
    model: exact          # exact, dipole or thesis_printed
    tolerance: 1.0e-9     # relative error allowed in the exact model
    circuits: false       # true adds inductance and induction; supplies and batteries act either way
    ac: averaged          # leaves out ripple that is too fast to matter; resolved keeps it
