version: 1
policy: site.yaml
frames: {base: base_footprint, map: map, max_age: 2}
base:
  drive: differential
  footprint: [[0.04, 0.09], [-0.1, 0.09], [-0.1, -0.09], [0.04, -0.09]]
  margin: 0.02
  max_speed: 0.22
  max_turn_rate: 2.84
  braking: 0.8
  turn_braking: 10
  reaction_time: 0.1
  acceleration: 2
  deceleration: 0.5
inputs:
  - {name: planner, topic: cmd_vel_in, type: Twist, timeout: 0.5, priority: 10}
  - {name: joystick, topic: joy_vel, type: TwistStamped, priority: 100, max_speed: 0.1}
  - {name: agents, topic: ~/agents/cmd_vel}
locks: [{name: pause, topic: pause, timeout: 0, priority: 50}]
output: {topic: cmd_vel, type: Twist}
stops: {silence: ramped}
odometry: {topic: odom, max_age: 0.3}
sources:
  - {name: scan, topic: scan, min_range: 0.12, max_range: 3.5, no_return_range: 0.5}
  - {name: camera, type: cloud, topic: points}
people: {type: detections, topic: people}
zones:
  - {name: stairs, type: keep_out, mask: mask.yaml}
  - {name: near, type: slow, radius: 0.4, ratio: 0.5}
docking: {topic: dock_pose}
dead_man: {timeout: 0.2}
record: {budget_mib: 16}
routes: {input: plan_in, output: plan}
agents:
  input: agents
  principals: [{name: assistant, scopes: [state, drive], max_speed: 0.2, max_turn_rate: 1}]
