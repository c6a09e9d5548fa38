# The example shield of the Horismos project, restated: an e-stop, three zones and the distance to a person.
# No two rules with different verdicts overlap, so it passes `shield verify --strict`.
version: 1

facts:
  speed: {type: number, unit: m/s, min: 0, max: 2.0}
  human_distance:
    {type: number, unit: m, min: 0, optional: true,
     topic: human_distance, message: std_msgs/msg/Float64, field: data, max_age: 0.5}
  estop:
    {type: bool, topic: cell_estop, message: std_msgs/msg/Bool, field: data, max_age: 0.5}
  zone:
    {type: enum, values: [open_floor, shared_cell, restricted],
     topic: cell_zone, message: std_msgs/msg/String, field: data, max_age: 1.0}

rules:
  - name: estop_pressed
    on: [drive]
    when: estop
    then: deny
    because: The cell's e-stop is pressed

  - name: restricted_zone
    on: [drive]
    when: zone == "restricted"
    then: deny
    because: No robot may move in this zone

  - name: person_too_close
    on: [drive]
    when: human_distance < 0.5
    then: deny
    because: A person is within half a metre

  - name: no_reading
    on: [drive]
    when: missing(human_distance)
    then: deny
    because: Separation cannot be established without a reading

  - name: shared_cell_speed
    on: [drive]
    when: zone == "shared_cell" && speed > 0.25 && human_distance >= 0.5 && !estop
    then: allow_with_constraints
    cap: {speed: 0.25}
    because: People work in this cell

  - name: person_nearby_speed
    on: [drive]
    when: zone == "open_floor" && speed > 0.25 && human_distance >= 0.5 && human_distance < 1 && !estop
    then: allow_with_constraints
    cap: {speed: 0.25}
    because: A person is within a metre

  - name: shared_cell_slow
    on: [drive]
    when: zone == "shared_cell" && speed <= 0.25 && human_distance >= 0.5 && !estop
    then: allow
    because: The speed suits a shared cell

  - name: person_nearby_slow
    on: [drive]
    when: zone == "open_floor" && speed <= 0.25 && human_distance >= 0.5 && human_distance < 1 && !estop
    then: allow
    because: The speed suits a person within a metre

  - name: open_floor_clear
    on: [drive]
    when: zone == "open_floor" && human_distance >= 1 && !estop
    then: allow
    because: Nobody is within a metre

invariants:
  - name: never_into_a_person
    when: missing(human_distance) || human_distance < 0.5
    must: deny

  - name: stopped_when_told
    when: estop || zone == "restricted"
    must: deny

  - name: slow_among_people
    when: zone == "shared_cell" || human_distance < 1
    cap: {speed: 0.25}

  - name: free_when_clear
    when: zone == "open_floor" && human_distance >= 1 && !estop
    must: allow
