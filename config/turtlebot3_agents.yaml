# A TurtleBot3 Burger that takes routes and agents' calls as well as velocities. `shield mcp` simulates this robot.
# The base and its sensors are those of turtlebot3_burger, which explains them.
version: 1
policy: agents

base:
  footprint: [[0.038, 0.089], [-0.033, 0.089], [-0.102, 0.07], [-0.102, -0.07], [-0.033, -0.089], [0.038, -0.089]]
  max_speed: 0.22
  max_turn_rate: 2.84
  braking: 0.8
  turn_braking: 10.0

sources:
  - {name: scan, topic: scan, min_range: 0.12, max_range: 3.5, no_return_range: 0.5}

inputs:
  - {name: planner, topic: cmd_vel_in, priority: 10}
  - {name: agents, topic: ~/agents/cmd_vel}

routes:
  input: plan_in               # nav_msgs/Path
  goal: goal_pose
  map: map
  output: plan                 # an empty path means halt

agents:
  input: agents                # the lowest priority, so anyone else can take over
  # listen: 127.0.0.1:8765     # serves MCP at /mcp
  principals:
    - name: assistant
      scopes: [state, audit, drive, go_to, delegate]
      max_speed: 0.2
      max_turn_rate: 1.0
      budget: 600              # seconds of motion in each budget_period
      budget_period: 3600
      # Nobody can act as this principal until it has a topic, or the two lines that `shield token` prints.
      # topic: ~/agents/assistant
