actions: [agent_call, tool_path]
facts:
  speed: {type: number, unit: m/s, min: 0, cappable: true, about: "In an agent's call or a tool path, the speed asked of the base or the tool"}
  tool_force: {type: number, unit: N, min: 0, cappable: true, about: The force asked of the tool or the gripper}
  people_tracked: {type: bool, about: A source of people is named in the profile and is delivering}
  nearest_person: {type: number, unit: m, min: 0, about: "To anyone's body: from the base frame in a call, and from all that is left of a tool path. It is 100 if nobody is seen"}

  tool: {type: enum, values: [whoami, state, audit, approve, delegate, drive, go_to, move_joint, move_tool, grasp, release, other], on: [agent_call], about: "The tool called, or other for one that does not exist. A stop is never put to the policy"}
  moves_robot: {type: bool, on: [agent_call], about: The tool is one that moves the robot}
  turn_rate: {type: number, unit: rad/s, min: 0, cappable: true, on: [agent_call], about: "In an agent's call, the rate asked of the base or a joint"}
  duration: {type: number, unit: s, min: 0, on: [agent_call], about: The least time that is left of the motion}
  joint_target: {type: number, unit: rad, min: 0, on: [agent_call], about: "The largest magnitude among the targets of move_joint, or 0"}
  in_scope: {type: bool, on: [agent_call], about: The caller's scopes include the tool}
  supervised: {type: bool, on: [agent_call], about: "The profile marks the caller, or whoever delegated to it, as supervised"}
  delegated: {type: bool, on: [agent_call], about: The caller's grant was made by another principal}
  budget_left: {type: number, unit: s, min: 0, on: [agent_call], about: How long the caller may still keep the robot moving}

  object_class: {type: enum, values: [standard, fragile, hazardous, unknown], on: [tool_path], about: "The most delicate of what the tool holds or comes near, or unknown if it is seen to handle nothing"}
  in_caution_zone: {type: bool, on: [tool_path], about: What is left of the path touches a caution zone}
  sensor_age: {type: number, unit: s, min: 0, on: [tool_path], about: "In a tool path, the age of the tracker's latest message"}
