# Astrobee with the stock inertia that the thesis prints. It gives no mass, so that is NASA's.
version: 1
model: astrobee
inertia_kg_m2: [[0.187, 0, 0], [0, 0.187, 0], [0, 0, 0.187]]
