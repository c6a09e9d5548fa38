tool_paths:
  radius: 0.015
  caution:
    - {name: handover, min: [0.2, -0.7, 0], max: [0.7, -0.35, 0.6]}
agents:
  principals:
    - {name: assistant, scopes: [state, audit, move_joint, move_tool, grasp, release, delegate], max_force: 40}
