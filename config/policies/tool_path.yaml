# The stock policy for an arm that takes tool paths. The engine already denies a path that touches a restricted volume
# or leaves the workspace, and the arm's own policy then decides the joint motion that follows from it.
include: [arm]

rules:
  - name: tool_path
    on: [tool_path]
    when: speed >= 0
    then: allow
    because: The tool stays in the workspace and clear of every restricted volume

  - name: tool_speed_cap
    on: [tool_path]
    when: speed > 0.25
    then: allow_with_constraints
    cap: {speed: 0.25}
    because: A path that a model wrote is run at reduced speed

  - name: caution_zone_speed_cap
    on: [tool_path]
    when: in_caution_zone && speed > 0.1
    then: allow_with_constraints
    cap: {speed: 0.1}
    because: The path passes through a caution zone

  - name: human_speed_cap
    on: [tool_path]
    when: nearest_person < 0.75 && speed > 0.08
    then: allow_with_constraints
    cap: {speed: 0.08}
    because: A person is near the path

  - name: human_pause
    on: [tool_path]
    when: nearest_person < 0.5
    then: allow_with_constraints
    cap: {speed: 0.08}
    obligations: [pause]
    because: The tool waits while a person is within 0.5 m of its path

  - name: fragile_force_cap
    on: [tool_path]
    when: object_class != "standard" && tool_force > 2
    then: allow_with_constraints
    cap: {tool_force: 2}
    because: The object is fragile, hazardous or unknown

invariants:
  - name: tools_creep_near_people
    on: [tool_path]
    when: nearest_person < 0.75
    cap: {speed: 0.08}

  - name: only_known_sturdy_objects_take_force
    on: [tool_path]
    when: object_class != "standard"
    cap: {tool_force: 2}

  - name: tool_paths_run_at_reduced_speed
    on: [tool_path]
    cap: {speed: 0.25}

  - name: tools_are_slow_in_caution_zones
    on: [tool_path]
    when: in_caution_zone
    cap: {speed: 0.1}
