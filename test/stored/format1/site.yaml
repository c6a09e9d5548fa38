version: 1
include: [common.yaml]
facts:
  speed: {type: number, unit: m/s, min: 0, max: 2}
  door_closed: {type: bool, topic: /cell/door, message: std_msgs/msg/Bool, field: data, max_age: 0.5}
  shift: {type: enum, values: [day, night], topic: /shift, message: std_msgs/msg/String, field: data, max_age: 60}
  charge:
    {type: number, min: 0, max: 1, optional: true, about: A share of the whole,
     topic: /battery_state, message: sensor_msgs/msg/BatteryState, field: percentage, max_age: 5}
rules:
  - {name: door, on: [drive], require: door_closed, because: The cell door must be shut}
  - name: low_battery
    on: [drive]
    when: (missing(charge) || charge < 0.2) && speed > 0.1
    then: allow_with_constraints
    cap: {speed: 0.1}
    obligations: [seek_dock]
  - name: night
    on: [drive]
    when: shift == "night" && speed - 0.5 * clearance > 0
    then: approval_required
    cap: {speed: 0.5 * clearance}
invariants:
  - {name: never_with_the_door_open, when: "!door_closed", must: deny}
  - {name: slow_when_low, on: [drive], when: charge < 0.2, cap: {speed: 0.1}}
