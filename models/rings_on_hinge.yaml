# The RINGS vehicle, free only to turn about z.
version: 1
coils:
  - {link: rings, radius_m: 0.35, turns: 100, housing_radius_m: 0.025}
