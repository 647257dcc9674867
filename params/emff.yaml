/emff:
  ros__parameters:
    model: exact          # exact, dipole or thesis_printed
    tolerance: 1.0e-9     # relative error allowed in the exact model
