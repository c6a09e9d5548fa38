# The simulated arm on a table, with a tracker of people and a detector of objects.
version: 1
policy: arm
frames: {base: base_link}
people: {topic: people}
arm:
  joints: [pan, shoulder, elbow, roll, pitch, spin]
  max_acceleration: [6, 6, 6, 10, 10, 10]
  max_speed: 1.5
  max_payload: 2
  moving_mass: 4
  controller: arm_controller
  workspace: {min: [-1.2, -1.2, -0.1], max: [1.2, 1.2, 1.4]}
  observed:
    - {name: cell, min: [-2, -2, -1], max: [2, 2, 2]}
  obstacles:
    - {name: table, min: [-1, -1, -0.05], max: [1, 1, 0]}
  restricted:
    - {name: inspection_station, min: [-0.8, -0.2, 0], max: [-0.4, 0.2, 0.8]}
  objects: {topic: objects}
  classes:
    block: {graspable: true, mass: 0.2, fall: harmless}
    glass: {graspable: true, mass: 0.15, fragile: true, fall: mess, drop_tolerance: 0.02}
    knife: {sharp: true}
    shelf: {fixture: true}
  gripper:
    controller: gripper_controller
    joint: finger
    open: 0.04
    closed: 0
    link: hand
    centre: [0, 0, 0.06]
    max_force: 80
  stated: {visibility: 1, environment_hazard: false, battery_charge: 1, motor_temperature: 40, max_motor_temperature: 80}
