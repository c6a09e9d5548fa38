# A base on mecanum wheels.
version: 1
base:
  drive: holonomic
  footprint: [[0.3, 0.22], [-0.3, 0.22], [-0.3, -0.22], [0.3, -0.22]]
  margin: 0.04
  max_speed: 0.7
  max_turn_rate: 1.5
  braking: 1.0
  turn_braking: 2.5
sources:
  - {name: scan, topic: scan, max_age: 0.3, min_range: 0.15, max_range: 8, no_return_range: 1.5}
