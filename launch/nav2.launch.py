"""An unedited Nav2 with the shield last in its chain. Nav2's own arguments, such as map, are passed on."""

import os

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription, OpaqueFunction
from launch.launch_description_sources import AnyLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import SetRemap
from launch_ros.substitutions import FindPackageShare

# The names under which Nav2 reaches the base. Plain cmd_vel is not one of them: the velocity smoother reads
# that name, so remapping it for every node would route the smoother around the shield.
SMOOTHER_LAST = ("cmd_vel_smoothed", "behavior_server:cmd_vel")
COLLISION_MONITOR_LAST = ("collision_monitor:cmd_vel", "docking_server:cmd_vel")


def nav2(context: LaunchContext) -> list[Action]:
    outputs = SMOOTHER_LAST if os.environ["ROS_DISTRO"] in ("humble", "iron") else COLLISION_MONITOR_LAST
    # An include must be handed each argument that has no default, even one that is already set.
    given = {name: value for name, value in context.launch_configurations.items() if isinstance(value, str)}
    arguments = {"use_namespace": str(bool(given["namespace"])), **given}
    source = AnyLaunchDescriptionSource(LaunchConfiguration("nav2_launch"))
    return [
        GroupAction(
            [
                *(SetRemap(output, LaunchConfiguration("shield_input")) for output in outputs),
                IncludeLaunchDescription(source, launch_arguments=arguments.items()),
            ]
        )
    ]


def generate_launch_description() -> LaunchDescription:
    shield = PathJoinSubstitution([FindPackageShare("motion_shield"), "launch", "shield.launch.py"])
    return LaunchDescription(
        [
            DeclareLaunchArgument("config", description="A stock profile's name, or the path of a profile"),
            DeclareLaunchArgument(
                "nav2_launch",
                default_value=PathJoinSubstitution([FindPackageShare("nav2_bringup"), "launch", "bringup_launch.py"]),
                description="The launch file that starts Nav2",
            ),
            DeclareLaunchArgument(
                "shield_input", default_value="cmd_vel_in", description="The topic of the profile's input for Nav2"
            ),
            IncludeLaunchDescription(
                AnyLaunchDescriptionSource(shield), launch_arguments={"config": LaunchConfiguration("config")}.items()
            ),
            OpaqueFunction(function=nav2),
        ]
    )
