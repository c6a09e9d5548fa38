# A round robot whose lidar cannot see behind it.
version: 1
base:
  radius: 0.18
  margin: 0.03
  max_speed: 0.5
  max_turn_rate: 1.9
  braking: 0.9
  turn_braking: 6.0
sources:
  - {name: scan, topic: scan, max_age: 0.3, min_range: 0.1, max_range: 8, no_return_range: 1.0, field_of_view: 4.7124}
