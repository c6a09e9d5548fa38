# A fast cart with its axle near the back, so that its nose swings wide.
version: 1
base:
  footprint: [[0.65, 0.25], [-0.25, 0.25], [-0.25, -0.25], [0.65, -0.25]]
  margin: 0.05
  max_speed: 1.0
  max_turn_rate: 1.0
  braking: 1.0
  turn_braking: 4.0
sources:
  - {name: scan, topic: scan, max_age: 0.3, min_range: 0.15, max_range: 8, no_return_range: 2.0}
