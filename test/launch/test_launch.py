"""The launch files and the ros2 command, on a full ROS 2 installation. Run with `make test-launch`."""

import os
import re
import shutil
import signal
import subprocess

import pytest
import yaml
from ament_index_python.packages import get_package_share_path, get_packages_with_prefixes
from burger import PATIENT, Burger
from geometry_msgs.msg import PoseStamped
from harness import LATCHED, ROOT, until
from nav_msgs.msg import Odometry
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage

BRINGUP_TIMEOUT = 120  # s


def needs(package):
    return pytest.mark.skipif(package not in get_packages_with_prefixes(), reason=f"needs {package}")


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    assert shutil.which("ros2"), "source a full ROS 2 installation first"
    workspace = tmp_path_factory.mktemp("workspace")
    subprocess.run(["colcon", "build", "--paths", ROOT], cwd=workspace, check=True)
    return workspace / "install/motion_shield"


@pytest.fixture
def ros2(graph, prefix):
    """Starts a ros2 command. It ends with SIGINT, since killing ros2 launch would orphan its nodes."""

    def start(*arguments):
        process = graph.start(
            "ros2", *arguments, env={"AMENT_PREFIX_PATH": f"{prefix}:{os.environ['AMENT_PREFIX_PATH']}"}
        )
        graph.callback(process.stop)
        return process

    return start


@pytest.fixture
def launch(graph, ros2):
    def start(file, **arguments):
        arguments = {"config": graph.profile(**PATIENT)} | arguments
        return ros2("launch", "motion_shield", file, *(f"{name}:={value}" for name, value in arguments.items()))

    return start


def publishers(graph, topic):
    return {info.node_name for info in graph.node.get_publishers_info_by_topic(topic)}


def test_the_launched_dead_man_stops_the_robot_when_the_shield_is_killed(graph, launch):
    robot, launched = Burger(graph), launch("shield.launch.py")
    robot.drive(0.2)
    os.kill(
        int(re.search(r"shield_node-\d+\]: process started with pid \[(\d+)", launched.output())[1]), signal.SIGKILL
    )
    robot.await_stop()


def test_ctrl_c_ends_in_a_stop(graph, launch):
    robot, launched = Burger(graph), launch("shield.launch.py")
    robot.drive(0.2)
    assert launched.stop() == 0
    robot.outputs.next(lambda _: robot.outputs.since()[-1].linear.x == 0, since=0)
    assert launched.output().count("process has finished cleanly") == 2


def test_ros2_param_reads_the_settings_and_cannot_change_them(graph, ros2, launch):
    def param(verb, *arguments):
        for _ in range(5):  # on Fast DDS, ros2 misses any node now and then
            process = ros2("param", verb, "--no-daemon", "--spin-time", "2", "/shield", *arguments)
            process.wait()
            if "Node not found" not in process.output():
                break
        return process.output()

    robot = Burger(graph)
    launch("shield.launch.py", config="turtlebot3_burger")
    robot.drive(0.1)
    assert {"config", "use_sim_time"} <= set(param("list").split())
    assert "failed" in param("set", "config", "turtlebot3_waffle")
    assert "turtlebot3_burger" in param("get", "config")
    _warnings, _, dumped = param("dump").partition("/shield:")
    assert yaml.safe_load(dumped)["ros__parameters"]["profile"]["base"]["max_speed"] == 0.22


def test_a_pin_is_passed_on(graph, launch, prefix):
    pin = graph.new_path("burger.pin")
    pin.write_bytes(subprocess.check_output([prefix / "bin/shield", "pin", "turtlebot3_burger"]))
    refused = launch("shield.launch.py", config="turtlebot3_waffle", pin=pin)
    refused.await_output("does not match the pin")
    refused.stop()
    launch("shield.launch.py", config="turtlebot3_burger", pin=pin)
    Burger(graph).drive(0.1)


def test_three_robots_share_a_graph_and_one_estop_leaves_the_others_moving(graph, launch):
    robots = [Burger(graph, namespace) for namespace in ("/a", "/b", "/c")]
    launch("shield.launch.py", namespace="a")
    launch("shield.launch.py", namespace="/b")
    launch("shield.launch.py", namespace="c", namespaced_tf="false")
    mount = graph.listen(TFMessage, "/tf_static", LATCHED).next(since=0)
    graph.send("/a/tf_static", mount, LATCHED)
    graph.send("/b/tf_static", mount, LATCHED)
    for robot in robots:
        robot.drive(0.1)

    graph.send("/b/shield/estop", Bool(data=True))
    robots[1].await_stop()
    robots[0].drive(0.15)
    robots[2].drive(0.15)


@needs("turtlebot3_navigation2")
@pytest.mark.parametrize(("composed", "namespace"), [(True, ""), (False, ""), (True, "/robot1")])
def test_nav2_reaches_the_base_only_through_the_shield(graph, launch, composed, namespace):
    a_map = next((get_package_share_path("nav2_bringup") / "maps").glob("*.yaml"))
    humble = os.environ["ROS_DISTRO"] == "humble"
    settings = get_package_share_path("turtlebot3_navigation2") / "param" / ("humble" if humble else "") / "burger.yaml"
    where = {"namespace": namespace[1:]} if namespace else {}
    launch("nav2.launch.py", map=a_map, params_file=settings, use_composition=composed, **where)
    last = {"velocity_smoother", "behavior_server"} if humble else {"collision_monitor", "docking_server"}
    until(lambda: publishers(graph, f"{namespace}/cmd_vel_in") == last, f"{last} to feed the shield", BRINGUP_TIMEOUT)
    assert publishers(graph, f"{namespace}/cmd_vel") == {"shield", "shield_deadman"}


@needs("turtlebot3_gazebo")
@needs("turtlebot3_navigation2")
def test_the_simulated_turtlebot3_reaches_a_goal(graph, launch):
    launched = launch("turtlebot3_sim.launch.py", model="burger", headless="true", rviz="false")
    places = graph.listen(Odometry, "/odom", convert=lambda odometry: odometry.pose.pose.position)
    until(lambda: launched.output().count("Managed nodes are active") == 2, "Nav2 to be active", BRINGUP_TIMEOUT)
    goal = PoseStamped()
    goal.header.frame_id, goal.pose.position.x, goal.pose.position.y = "map", -0.5, -0.5
    graph.send("/goal_pose", goal)
    until(lambda: "Goal succeeded" in launched.output(), "the goal", BRINGUP_TIMEOUT)
    assert places.next().x == pytest.approx(-0.5, abs=0.4)
    assert publishers(graph, "/cmd_vel") == {"shield", "shield_deadman"}
