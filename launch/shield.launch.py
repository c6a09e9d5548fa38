"""The shield and its dead man: commands go in on cmd_vel_in and come out on cmd_vel."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, UnsetLaunchConfiguration
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node, PushRosNamespace, SetRemap
from launch_ros.parameter_descriptions import ParameterValue


def process(executable: str, condition: IfCondition | None = None) -> Node:
    # Without a type, a profile or file named like a number would reach the node as one.
    texts = {name: ParameterValue(LaunchConfiguration(name), value_type=str) for name in ("config", "pin", "key_file")}
    return Node(
        package="motion_shield",
        executable=executable,
        parameters=[texts, {"use_sim_time": LaunchConfiguration("use_sim_time")}],
        condition=condition,
        output="screen",
    )


def generate_launch_description() -> LaunchDescription:
    own_tf = IfCondition(LaunchConfiguration("namespaced_tf"))
    return LaunchDescription(
        [
            DeclareLaunchArgument("config", description="A stock profile's name, or the path of a profile"),
            DeclareLaunchArgument("namespace", default_value="", description="The robot's namespace"),
            DeclareLaunchArgument("use_sim_time", default_value="false", description="Take ROS time from /clock"),
            DeclareLaunchArgument("pin", default_value="", description="A file from `shield pin` that must match"),
            DeclareLaunchArgument("key_file", default_value="", description="The key of the pin and the record"),
            DeclareLaunchArgument(
                "namespaced_tf",
                default_value="true",
                description="Read tf and tf_static in the namespace, as Nav2 does",
            ),
            DeclareLaunchArgument(
                "local_deadman", default_value="true", description="False if shield_deadman runs on the robot instead"
            ),
            GroupAction(
                [
                    # An including file's SetParameter is meant for other nodes; these refuse what they do not know.
                    UnsetLaunchConfiguration("global_params"),
                    PushRosNamespace(LaunchConfiguration("namespace")),
                    SetRemap("/tf", "tf", condition=own_tf),
                    SetRemap("/tf_static", "tf_static", condition=own_tf),
                    process("shield_deadman", IfCondition(LaunchConfiguration("local_deadman"))),
                    process("shield_node"),
                ]
            ),
        ]
    )
