"""The shield and its dead man in front of an arm's controllers. Give MoveIt the settings in launch/moveit/."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution, ThisLaunchFileDir


def generate_launch_description() -> LaunchDescription:
    shield = PythonLaunchDescriptionSource(PathJoinSubstitution([ThisLaunchFileDir(), "shield.launch.py"]))
    return LaunchDescription(
        [
            DeclareLaunchArgument("config", default_value="panda", description="panda, so101 or the path of a profile"),
            IncludeLaunchDescription(shield, launch_arguments=[("config", LaunchConfiguration("config"))]),
        ]
    )
