# The stock policy for a mobile base. The engine already denies stale evidence and caps each command at what can
# still stop; no policy lifts that. Include this file in your own to add rules.
rules:
  - name: drive
    on: [drive]
    when: speed >= 0
    then: allow
    because: The base can follow the command and still stop in free space

  - name: unknown_sector_ahead
    on: [drive]
    when: unknown_ahead > 0.5 && speed > 0.15
    then: allow_with_constraints
    cap: {speed: 0.15}
    because: The lidar has no reading over a wide sector ahead

invariants:
  - name: slow_into_the_unknown
    on: [drive]
    when: unknown_ahead > 0.5
    cap: {speed: 0.15}
