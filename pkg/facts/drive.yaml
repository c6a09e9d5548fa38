actions: [drive]
facts:
  speed: {type: number, unit: m/s, min: 0, cappable: true, about: The proposed linear speed}
  turn_rate: {type: number, unit: rad/s, min: 0, cappable: true, about: The proposed turn rate}
  measured_speed: {type: number, unit: m/s, min: 0, about: The linear speed that odometry reports}
  stoppable_speed: {type: number, unit: m/s, min: 0, about: "The fastest linear speed, up to the proposed one and the engine's other limits, at which the base can follow the command and still stop in free space"}
  stoppable_turn_rate: {type: number, unit: rad/s, min: 0, about: The turn rate that goes with stoppable_speed}
  clearance: {type: number, unit: m, min: 0, about: "From the footprint to the nearest obstacle, up to 2 m"}
  sensor_age: {type: number, unit: s, min: 0, about: The age of the oldest source's evidence}
  unknown_ahead: {type: number, unit: rad, min: 0, about: "The angle covered by wide gaps in a scan, between nearer surfaces, in the quarter turn around the direction of travel"}
  reversing: {type: bool, about: The command moves the base backwards}
  human_distance: {type: number, unit: m, min: 0, optional: true, about: "From the robot to the nearest person, up to 100 m; missing unless the profile names a source of people"}
  in_shared_zone: {type: bool, about: Part of the footprint is in a shared zone}
