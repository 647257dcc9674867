# The car at 20 m/s in fourth gear, with its engine holding that speed.
version: 1
model: car
velocity_m_s: [20, 0, 0]
inputs: {gear: 4}
joints:
  wheel_front_*: {velocity: 68.73}
  side_gear_front_*: {velocity: 68.73}
  wheel_rear_*: {velocity: 67.5}
  side_gear_rear_*: {velocity: 67.5}
  rear_pinion: {velocity: 243}
  gear_*: {velocity: 243}
  crankshaft: {velocity: 243, drive: velocity}
