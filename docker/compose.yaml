# A TurtleBot3 in Gazebo, driven by Nav2 through the shield:
#   xhost +local: && docker compose -f docker/compose.yaml up
#   HEADLESS=true RVIZ=false docker compose -f docker/compose.yaml up
name: motion_shield
services:
  turtlebot3:
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: turtlebot3
    command: [ros2, launch, motion_shield, turtlebot3_sim.launch.py, "headless:=${HEADLESS:-false}", "rviz:=${RVIZ:-true}"]
    environment:
      DISPLAY: ${DISPLAY:-}
      TURTLEBOT3_MODEL: ${TURTLEBOT3_MODEL:-burger}
      # The demo publishes cmd_vel, which must not reach a real robot.
      ROS_LOCALHOST_ONLY: "1"
    shm_size: 512m
    volumes:
      - /tmp/.X11-unix:/tmp/.X11-unix:ro
      - ros_home:/home/shield/.ros # the record and the e-stop latch
volumes:
  ros_home:
