# A flawed draft of config/policies/horismos.yaml. It has no rule for a lost reading, none for open floor between
# 0.5 and 1 m, and three rules that forget the e-stop.
facts:
  speed: {type: number, unit: m/s, min: 0, max: 2.0}
  human_distance: {type: number, unit: m, min: 0, optional: true}
  estop: {type: bool}
  zone: {type: enum, values: [open_floor, shared_cell, restricted]}

rules:
  - {name: estop_pressed, when: estop, then: deny}
  - {name: restricted_zone, when: zone == "restricted", then: deny}
  - {name: person_too_close, when: human_distance < 0.5, then: deny}
  - name: shared_cell_speed
    when: zone == "shared_cell" && speed > 0.25 && human_distance >= 0.5
    then: allow_with_constraints
    cap: {speed: 0.25}
  - name: shared_cell_slow
    when: zone == "shared_cell" && speed <= 0.25 && human_distance >= 0.5
    then: allow
  - name: open_floor_clear
    when: zone == "open_floor" && human_distance >= 1
    then: allow
