"""A TurtleBot3 in Gazebo Classic, driven by Nav2 through the shield. For Humble."""

from launch import Action, LaunchDescription, SomeSubstitutionsType
from launch.actions import (
    AppendEnvironmentVariable,
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    SetEnvironmentVariable,
)
from launch.conditions import IfCondition, UnlessCondition
from launch.launch_description_sources import AnyLaunchDescriptionSource
from launch.substitutions import EnvironmentVariable, LaunchConfiguration, PathJoinSubstitution, PythonExpression
from launch_ros.actions import Node, SetParameter
from launch_ros.substitutions import FindPackageShare

START_X, START_Y = -2.0, -0.5  # m, in the world and on the map alike


def shared(package: str, *path: SomeSubstitutionsType) -> PathJoinSubstitution:
    return PathJoinSubstitution([FindPackageShare(package), *path])


def include(package: str, file: str, **arguments: SomeSubstitutionsType) -> Action:
    source = AnyLaunchDescriptionSource(shared(package, "launch", file))
    # The group keeps one file's arguments from becoming the next one's defaults.
    return GroupAction([IncludeLaunchDescription(source, launch_arguments=arguments.items())])


def generate_launch_description() -> LaunchDescription:
    model = LaunchConfiguration("model")
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "model",
                default_value=EnvironmentVariable("TURTLEBOT3_MODEL", default_value="burger"),
                choices=["burger", "waffle", "waffle_pi"],
            ),
            DeclareLaunchArgument(
                "config",
                default_value=PythonExpression(["'turtlebot3_", model, "'.removesuffix('_pi')"]),
                description="The shield's profile",
            ),
            DeclareLaunchArgument(
                "params_file",
                default_value=[shared("turtlebot3_navigation2", "param", "humble"), "/", model, ".yaml"],
                description="Nav2's parameters",
            ),
            DeclareLaunchArgument("headless", default_value="false", description="Leave out Gazebo's window"),
            DeclareLaunchArgument("rviz", default_value="true", description="Open RViz"),
            SetEnvironmentVariable("TURTLEBOT3_MODEL", model),
            # Every model is installed; without this, Gazebo first waits for its online catalogue.
            SetEnvironmentVariable("GAZEBO_MODEL_DATABASE_URI", ""),
            AppendEnvironmentVariable("GAZEBO_MODEL_PATH", "/usr/share/gazebo-11/models"),
            # turtlebot3_world.launch.py always opens the window, so its parts are included one by one.
            include(
                "gazebo_ros",
                "gzserver.launch.py",
                world=shared("turtlebot3_gazebo", "worlds", "turtlebot3_world.world"),
                params_file="",
            ),
            GroupAction(
                [include("gazebo_ros", "gzclient.launch.py")],
                condition=UnlessCondition(LaunchConfiguration("headless")),
            ),
            include("turtlebot3_gazebo", "robot_state_publisher.launch.py", use_sim_time="true"),
            include("turtlebot3_gazebo", "spawn_turtlebot3.launch.py", x_pose=str(START_X), y_pose=str(START_Y)),
            # TurtleBot3's parameters leave out the smoother and the behaviour server, which need the clock too.
            SetParameter("use_sim_time", True),
            GroupAction(
                [
                    SetParameter("set_initial_pose", True),
                    SetParameter("initial_pose.x", START_X),
                    SetParameter("initial_pose.y", START_Y),
                    include(
                        "motion_shield",
                        "nav2.launch.py",
                        config=LaunchConfiguration("config"),
                        map=shared("nav2_bringup", "maps", "turtlebot3_world.yaml"),
                        use_sim_time="true",
                    ),
                ]
            ),
            Node(
                package="rviz2",
                executable="rviz2",
                arguments=["-d", shared("motion_shield", "launch", "shield.rviz")],
                condition=IfCondition(LaunchConfiguration("rviz")),
            ),
        ]
    )
