twist_mux:
  ros__parameters:
    use_stamped: false
    topics:
      navigation:
        topic: nav_vel
        timeout: 0.25
        priority: 10
      joystick:
        topic: joy_vel
        timeout: 1.0
        priority: 100
    locks:
      pause:
        topic: pause_navigation
        timeout: 0.0
        priority: 100
