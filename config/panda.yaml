# Franka Emika Panda with its hand, under the names of MoveIt's demo. Lengths are metres, times seconds and angles radians.
# It needs only joint states and the robot's description. Describe your own cell before you trust it.
version: 1
policy: arm

frames:
  base: panda_link0            # the URDF's root link; every place below is in its frame

# Name a tracker to turn on speed and separation monitoring. Without one, the shield takes it that nobody is near.
# people: {type: detections, topic: people}

# A long trajectory takes tens of milliseconds to admit, and the heartbeat waits for it.
timing: {deadline: 0.1}
dead_man: {timeout: 0.15}

arm:
  description_topic: robot_description      # or `urdf:` with a path or a package:// address
  # srdf: package://moveit_resources_panda_moveit_config/config/panda.srdf
  joints: [panda_joint1, panda_joint2, panda_joint3, panda_joint4, panda_joint5, panda_joint6, panda_joint7]
  max_velocity: [2.175, 2.175, 2.175, 2.175, 2.61, 2.61, 2.61]
  max_acceleration: [15, 7.5, 10, 12.5, 15, 20, 20]
  max_speed: 1.7               # m/s, of the fastest point
  max_payload: 3               # kg
  moving_mass: 9               # kg that a person would feel: half of what moves

  name: shielded_arm           # planners send to shielded_arm/follow_joint_trajectory or shielded_arm/joint_trajectory
  controller: panda_arm_controller
  joint_states: joint_states
  max_age: 0.2
  max_hold: 10                 # a goal that is paused for longer is aborted

  workspace: {min: [-1.3, -1.3, -0.5], max: [1.3, 1.3, 1.5]}
  # Space that your sensors cover, or in which nothing stands that is not listed here. Count solid things as observed.
  observed:
    - {name: cell, min: [-1.6, -1.6, -0.8], max: [1.6, 1.6, 1.8]}
  obstacles:
    - {name: table, min: [-1, -1, -0.05], max: [1, 1, 0]}
  # restricted:
  #   - {name: operator_desk, min: [-1, -0.5, 0], max: [-0.5, 0.5, 1.5]}
  # cloud: {topic: camera/points}   # then the arm also keeps out of what this camera has not seen
  # objects: {topic: objects}  # vision_msgs/Detection3DArray; then remove assumed_object

  classes:
    part: {graspable: true, mass: 0.2, fall: harmless}
    # glass: {graspable: true, mass: 0.2, fragile: true, fall: mess, drop_tolerance: 0.01}
    # knife: {sharp: true}

  gripper:
    name: shielded_gripper
    controller: panda_hand_controller
    joint: panda_finger_joint1
    open: 0.04
    closed: 0
    link: panda_hand
    centre: [0, 0, 0.1034]     # between the fingertips
    max_force: 70              # N
    assumed_object: part       # with no detector, whatever is grasped is taken to be this

  # What you vouch for, having no sensor of it. Remove a line and bind the fact to a topic in a policy to measure it.
  stated:
    visibility: 1
    environment_hazard: false
    battery_charge: 1          # mains power
    motor_temperature: 40      # °C
    max_motor_temperature: 80
    effort_share: 0            # only while joint states carry no effort, as with mock hardware
