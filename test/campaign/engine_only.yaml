# The stock policy without its cap for blank lidar sectors, to measure what that cap costs.
rules:
  - name: drive
    on: [drive]
    when: speed >= 0
    then: allow
    because: The base can follow the command and still stop in free space
