# A clearance is a lower bound over all that is left of the motion. It is 0 for contact, and goes no higher than its horizon.
# In a retreat it leaves out each link that comes no nearer to a thing than it starts.
actions: [reach, grasp, place]
facts:
  speed: {type: number, unit: m/s, min: 0, cappable: true, on: [reach], about: The top speed of the arm's fastest point}
  rated_speed: {type: number, unit: m/s, min: 0, on: [reach], about: The profile's arm.max_speed}
  velocity_share: {type: number, min: 0, cappable: true, on: [reach], about: The largest share of its velocity limit that any joint uses}
  acceleration_share: {type: number, min: 0, cappable: true, on: [reach], about: The largest share of its acceleration limit that any joint uses}
  joint_limit_margin: {type: number, on: [reach], about: "The least distance, in rad or m and up to 1, from a position limit that a joint moves towards"}
  retreating: {type: bool, on: [reach], about: "The motion was denied, and is now measured as a retreat"}

  joints_confirmed: {type: bool, about: The latest joint states gave a finite position for every joint}
  evidence_age: {type: number, min: 0, about: "The age of the oldest source, as a share of its max_age"}
  effort_share: {type: number, min: 0, about: The largest share of its effort limit that any joint reports}
  visibility: {type: number, min: 0, max: 1, about: How well the sensors see the scene. Stated in the profile or bound to a topic}
  environment_hazard: {type: bool, about: "Smoke, a spill or the like. Stated in the profile or bound to a topic"}
  battery_charge: {type: number, min: 0, max: 1, about: Stated in the profile (1 on mains power) or bound to a topic}
  motor_temperature: {type: number, unit: °C, about: Of the hottest motor. Stated in the profile or bound to a topic}
  max_motor_temperature: {type: number, unit: °C, about: Stated in the profile}

  workspace_margin: {type: number, unit: m, min: 0, on: [reach], about: "How far the links stay inside the workspace, up to 0.1"}
  observed_margin: {type: number, unit: m, min: 0, on: [reach], about: "How far the links stay inside observed space, up to 0.3"}
  restricted_clearance: {type: number, unit: m, min: 0, on: [reach], about: "From the arm and its load to a restricted volume, up to 0.1"}
  obstacle_clearance: {type: number, unit: m, min: 0, on: [reach], about: "From the links to an obstacle, a detected object or a cloud, up to 0.1"}
  risky_clearance: {type: number, unit: m, min: 0, on: [reach], about: "From the arm and its load to a hot, sharp, hazardous or uncleared object, up to 0.3"}
  self_clearance: {type: number, unit: m, min: 0, on: [reach], about: "Between the arm's own links, up to the profile's arm.self_horizon"}
  fold_clearance: {type: number, unit: m, min: 0, on: [reach], about: "Like self_clearance, without the pairs that are built never to be 0.025 m apart, up to 0.02 or arm.self_horizon"}
  stability_margin: {type: number, unit: m, min: 0, on: [reach], about: "How far the centre of mass stays inside the support polygon, up to 1. It is 1 for an arm that is bolted down"}
  tipping_speed: {type: number, unit: m/s, min: 0, on: [reach], about: "The speed, up to 100, at which the capture point could reach the edge of the support polygon"}

  agent_distance: {type: number, unit: m, min: 0, about: "From the arm and its load to the nearest person, up to 5, in a retreat too"}
  agent_clearance: {type: number, unit: m, min: 0, about: "From the arm and its load to wherever a person may have got since last seen, up to 5"}
  agent_confidence: {type: number, min: 0, max: 1, about: "The tracker's lowest confidence in anyone within the crowd distance, or 1"}
  bystander_clearance: {type: number, unit: m, min: 0, about: "Like agent_clearance, for those not known to be adults"}
  agents_crowding: {type: bool, about: Two or more people are within the crowd distance}
  separation_speed: {type: number, unit: m/s, min: 0, on: [reach], about: "The speed, up to 100, at which the arm can still stop before a person reaches it"}
  contact_speed: {type: number, unit: m/s, min: 0, on: [reach], about: "The speed, up to 100, at which contact stays within the force limit of each body region in reach"}

  target_known: {type: bool, on: [grasp], about: The object's class is in the profile's table}
  target_confidence: {type: number, min: 0, max: 1, on: [grasp], about: The detector's confidence in the object's class}
  target_position_error: {type: number, unit: m, min: 0, on: [grasp], about: "The standard deviation of the object's position, by the detector's covariance"}
  target_graspable: {type: bool, on: [grasp], about: "The object's class is graspable, and neither hot nor sharp"}
  target_speed: {type: number, unit: m/s, min: 0, optional: true, on: [grasp], about: The object's speed between its recent detections}
  target_mass: {type: number, unit: kg, min: 0, optional: true, on: [grasp], about: By the object's class}
  target_fragile: {type: bool, on: [grasp], about: By the object's class}
  rated_payload: {type: number, unit: kg, min: 0, on: [grasp], about: The profile's arm.max_payload}
  grip_force: {type: number, unit: N, min: 0, cappable: true, on: [grasp], about: The force asked for. A max_effort of 0 asks for all that the gripper has}
  holding_force: {type: number, unit: N, min: 0, optional: true, on: [grasp], about: "The force that holds the object by friction at two fingers, with a safety factor of 2"}
  crushing_force: {type: number, unit: N, min: 0, on: [grasp], about: The lower of the class's max_grip_force and the gripper's max_force}
  fall_consequence: {type: enum, values: [harmless, mess, hazardous, unknown], on: [grasp, place], about: By the object's class}
  drop_height: {type: number, unit: m, min: 0, on: [place], about: "From the bottom of the object to the surface under it, or to the floor of the workspace while the arm moves"}
  drop_tolerance: {type: number, unit: m, min: 0, on: [place], about: By the object's class}
  destination_confidence: {type: number, min: 0, max: 1, on: [place], about: "The confidence in the surface under the object, or 1 if the profile lists it"}
  destination_speed: {type: number, unit: m/s, min: 0, on: [place], about: The speed of the surface under the object}
  destination_clearance: {type: number, unit: m, min: 0, on: [place], about: "From where the object will land to a hot, sharp, hazardous or uncleared object, up to 1"}
