actions: [route]
facts:
  start_gap: {type: number, unit: m, min: 0, about: From the robot to the start of the path}
  goal_gap: {type: number, unit: m, min: 0, about: From the end of the route to the goal}
  route_length: {type: number, unit: m, min: 0, about: The length of what is left of the route}
  recovery: {type: bool, about: The shield planned this route in place of one that was denied}
