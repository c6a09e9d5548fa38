# The stock policy for a base that takes whole routes. The engine already denies a route that touches an obstacle,
# unknown space, a keep-out zone or the edge of the map; no policy lifts that.
include: [drive]

rules:
  - name: route_starts_at_robot
    on: [route]
    require: start_gap <= 0.25
    because: A route must start where the robot is

  - name: route_ends_at_goal
    on: [route]
    require: goal_gap <= 0.25 # Nav2's default goal tolerance
    because: A route must end at the goal

  - name: route
    on: [route]
    when: start_gap <= 0.25 && goal_gap <= 0.25
    then: allow
    because: The route is clear from the robot to the goal

invariants:
  - name: a_route_joins_robot_and_goal
    on: [route]
    when: start_gap > 0.25 || goal_gap > 0.25
    must: deny
