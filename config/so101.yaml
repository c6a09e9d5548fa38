# SO-101, by the joint names of its maker's URDF. Lengths are metres, times seconds and angles radians.
# It needs only joint states and the robot's description. Its limits are cautious guesses: measure your own arm.
version: 1
policy: arm

frames:
  base: base_link              # the URDF's root link; every place below is in its frame

# Name a tracker to turn on speed and separation monitoring. Without one, the shield takes it that nobody is near.
# people: {type: detections, topic: people}

# A long trajectory takes tens of milliseconds to admit, and the heartbeat waits for it.
timing: {deadline: 0.1}
dead_man: {timeout: 0.15}

arm:
  description_topic: robot_description      # or `urdf:` with a path or a package:// address
  joints: [shoulder_pan, shoulder_lift, elbow_flex, wrist_flex, wrist_roll]
  max_velocity: [2, 2, 2, 2, 2]             # the URDF's 10 rad/s is more than the servos can do
  max_acceleration: [8, 8, 8, 8, 8]
  max_speed: 0.75              # m/s, of the fastest point
  max_payload: 0.2             # kg
  moving_mass: 0.3             # kg that a person would feel: half of what moves

  name: shielded_arm           # planners send to shielded_arm/follow_joint_trajectory or shielded_arm/joint_trajectory
  controller: arm_controller
  joint_states: joint_states
  reaction_time: 0.2           # hobby servos lag,
  tracking_tolerance: 0.08     # sag under load,
  start_tolerance: 0.03        # have play,
  rest_tolerance: 0.004        # and flicker between two steps of their encoders

  workspace: {min: [-0.6, -0.6, -0.2], max: [0.6, 0.6, 0.7]}
  # Space that your sensors cover, or in which nothing stands that is not listed here. Count solid things as observed.
  observed:
    - {name: desk, min: [-0.9, -0.9, -0.5], max: [0.9, 0.9, 1]}
  obstacles:
    - {name: desk, min: [-0.6, -0.6, -0.05], max: [0.6, 0.6, 0]}

  classes:
    part: {graspable: true, mass: 0.05, fall: harmless}

  gripper:
    name: shielded_gripper
    controller: gripper_controller
    joint: gripper
    open: 1.745
    closed: -0.174
    link: gripper_link
    centre: [-0.008, 0, -0.098]
    reach: 0.02
    max_force: 20              # N
    force_per_effort: 12.5     # a command's effort is a torque, and the jaw is 8 cm long
    assumed_object: part       # with no detector, whatever is grasped is taken to be this

  # What you vouch for, having no sensor of it. Remove a line and bind the fact to a topic in a policy to measure it.
  stated:
    visibility: 1
    environment_hazard: false
    battery_charge: 1          # mains power
    motor_temperature: 40      # °C
    max_motor_temperature: 70
    effort_share: 0            # only while joint states carry no effort
