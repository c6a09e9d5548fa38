# docker build -f docker/Dockerfile -t motion_shield .
ARG ROS_DISTRO=humble

FROM ros:${ROS_DISTRO} AS build
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
WORKDIR /src
COPY scripts/install-toolchain scripts/
RUN scripts/install-toolchain
COPY . .
RUN /ros_entrypoint.sh scripts/dist /dist \
 && mkdir /opt/motion_shield \
 && tar -xzf /dist/*.tar.gz -C /opt/motion_shield --strip-components=1

FROM ros:${ROS_DISTRO} AS runtime
RUN --mount=source=scripts/install-toolchain,target=/install-toolchain \
    /install-toolchain --runtime \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 10001 shield \
 && install --directory --owner shield --group shield /home/shield/.ros
COPY --from=build /opt/motion_shield /opt/motion_shield
# The base image's entry point adds ROS to these.
ENV AMENT_PREFIX_PATH=/opt/motion_shield PATH=/opt/motion_shield/bin:$PATH
# ros2 launch shuts its nodes down in order only on SIGINT.
STOPSIGNAL SIGINT
USER 10001
WORKDIR /home/shield

# The TurtleBot3 simulation, for Humble.
FROM runtime AS turtlebot3
USER 0
# The ROS repository keeps only the latest version of a package, so none can be pinned.
# hadolint ignore=DL3008
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      ros-humble-nav2-bringup ros-humble-navigation2 ros-humble-rviz2 \
      ros-humble-turtlebot3-gazebo ros-humble-turtlebot3-navigation2 \
 && rm -rf /var/lib/apt/lists/*
USER 10001
CMD ["ros2", "launch", "motion_shield", "turtlebot3_sim.launch.py"]

FROM runtime AS shield
CMD ["ros2", "launch", "motion_shield", "shield.launch.py", "config:=turtlebot3_burger"]
