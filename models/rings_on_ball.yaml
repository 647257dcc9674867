# The RINGS vehicle, free only to turn about its centre of mass.
version: 1
model: rings_on_hinge
joints:
  mount: {type: ball}
