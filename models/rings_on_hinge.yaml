version: 1
coils:
  - {link: rings, radius_m: 0.35, turns: 100, housing_radius_m: 0.025}
