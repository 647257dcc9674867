# docs/studies.md says how to make the two recordings.
version: 1
scenario: fit_slide.yaml
parameters:
  stiffness: {path: materials.wall.stiffness, start: 3.0e6}
  exponent: {path: materials.wall.exponent, start: 4.5, min: 0.5, max: 5}
  friction: {path: materials.wall.friction, start: 0.05}
tests:                          # two speeds, since stiffness and exponent trade off at one
  - data: ../runs/slow
    columns: &loads
      /wall/contact/sensors/foot.wrench.force.x: /wall/contact/sensors/foot.wrench.force.x
      /wall/contact/sensors/foot.wrench.force.y: /wall/contact/sensors/foot.wrench.force.y
  - data: ../runs/fast
    set: {bodies.slider.velocity_m_s.0: -0.05}
    columns: *loads
