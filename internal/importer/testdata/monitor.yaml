collision_monitor:
  ros__parameters:
    base_frame_id: base_link
    cmd_vel_in_topic: cmd_vel_smoothed
    cmd_vel_out_topic: cmd_vel
    enable_stamped_cmd_vel: true
    source_timeout: 0.5
    polygons: [Bumper, Near, Around]
    Bumper:
      type: polygon
      points: "[[0.4, 0.3], [0.4, -0.3], [0.0, -0.3], [0.0, 0.3]]"
      action_type: stop
      min_points: 2
    Near:
      type: polygon
      points: [1.0, 0.5, 1.0, -0.5, 0.0, 0.0]
      action_type: slowdown
      slowdown_ratio: 0.3
      max_points: 5
    Around:
      type: circle
      radius: 1.5
      action_type: limit
      linear_limit: 0.4
    observation_sources: [lidar, camera, sonar]
    lidar:
      type: scan
      topic: /scan
    camera:
      type: pointcloud
      topic: /points
      min_height: 0.0
      source_timeout: 0.25
    sonar:
      type: range
      topic: /sonar
