# A servicing vehicle with three latches for Hubble's pins. Its mass properties are ours.
version: 1
model: soft_latch
xacro_args: {latches: 3}
mass_kg: 9000
com_m: [-2.5, 0, 0]
inertia_kg_m2: [[18000, 0, 0], [0, 25000, 0], [0, 0, 25000]]
gears:
  axial2: {joints: {axial2: 1}, stiffness: 1.5615e6, damping: 560}
  lateral2: {joints: {lateral2: 1}, stiffness: 3728.5, damping: 3}
  axial3: {joints: {axial3: 1}, stiffness: 1.5615e6, damping: 560}
  lateral3: {joints: {lateral3: 1}, stiffness: 3728.5, damping: 3}
shapes:
  front2:
    link: seat2
    position_m: [0, 0.02, 0]
    outline: &guide
      radius_m: 0.005
      from_m: [0.11616, 0, -0.131]
      then:
        - {to_m: [0.11616, 0, -0.08399]}
        - {to_m: [0.00874, 0, -0.026]}
        - {to_m: [0.002, 0, -0.026]}
        - {via_m: [-0.024, 0, 0], to_m: [0.002, 0, 0.026]}
        - {to_m: [0.00874, 0, 0.026]}
        - {to_m: [0.11616, 0, 0.08399]}
        - {to_m: [0.11616, 0, 0.131]}
  back2: {link: seat2, position_m: [0, -0.02, 0], outline: *guide}
  front3: {link: seat3, position_m: [0, 0.02, 0], outline: *guide}
  back3: {link: seat3, position_m: [0, -0.02, 0], outline: *guide}
load_sensors:
  latch2: {link: seat2}
  latch3: {link: seat3}
  extension2: {link: extension2}
  extension3: {link: extension3}
