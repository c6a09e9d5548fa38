version: 1
policy: site.yaml
frames: {base: base_link}
arm:
  urdf: arm.urdf
  joints: [shoulder]
  max_acceleration: [8]
  max_speed: 0.75
  max_payload: 0.2
  moving_mass: 0.3
  controller: arm_controller
  workspace: {min: [-0.6, -0.6, -0.2], max: [0.6, 0.6, 0.7]}
  obstacles: [{name: desk, min: [-0.6, -0.6, -0.05], max: [0.6, 0.6, 0]}]
  objects: {topic: objects}
  classes: {part: {graspable: true, mass: 0.05, fall: harmless}}
  gripper: {controller: gripper_controller, joint: jaw, open: 1, closed: 0, link: hand, centre: [0, 0, 0.1], max_force: 20}
  stated: {visibility: 1, environment_hazard: false}
