# TurtleBot3 Burger, real or simulated. Lengths are metres, times seconds and angles radians.
version: 1
policy: drive                  # a stock policy's name, or a path relative to this file

frames:
  base: base_footprint

base:
  drive: differential          # or holonomic
  # The body and both wheels, around the axle. A round robot gives `radius` instead.
  footprint: [[0.038, 0.089], [-0.033, 0.089], [-0.102, 0.07], [-0.102, -0.07], [-0.033, -0.089], [0.038, -0.089]]
  margin: 0.02                 # kept free all round
  max_speed: 0.22
  max_turn_rate: 2.84
  # What the base achieves when sent zero. Gazebo's wheels give 1.0 m/s²; measure a real robot on its own floor.
  braking: 0.8                 # m/s²
  turn_braking: 10.0           # rad/s²
  reaction_time: 0.1           # from publishing a command to the wheels obeying it

inputs:
  - name: planner
    topic: cmd_vel_in
    type: Twist                # or TwistStamped
    timeout: 0.5

output:
  topic: cmd_vel
  type: Twist                  # TurtleBot3 on Jazzy takes TwistStamped

odometry:
  topic: odom
  max_age: 0.3

sources:
  - name: scan
    type: scan
    topic: scan
    max_age: 0.45              # two periods at 5 Hz, and some delay
    min_range: 0.12            # an LDS-02 claims 0 to 100 m; give it 0.16
    max_range: 3.5
    # A real LDS writes "no return" as 0 or NaN. Such a beam counts as empty this far, so that a hall can be crossed.
    no_return_range: 0.5
