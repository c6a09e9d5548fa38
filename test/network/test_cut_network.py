"""Two computers joined by a cable that the test pulls. Run with `make test-network`, in a namespace of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from burger import PATIENT, Burger, is_zero, twist
from geometry_msgs.msg import Twist
from harness import BIN, Graph, until
from surroundings import Surroundings

HUMBLE = os.environ["ROS_DISTRO"] == "humble"

PLANNER = """
import rclpy
from geometry_msgs.msg import Twist, Vector3
rclpy.init()
node = rclpy.create_node("planner")
publisher = node.create_publisher(Twist, "cmd_vel_in", 1)
node.create_timer(0.05, lambda: publisher.publish(Twist(linear=Vector3(x=0.1))))
rclpy.spin(node)
"""

WATCHER = """
import rclpy
from geometry_msgs.msg import Twist
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray
rclpy.init()
node = rclpy.create_node("watcher")
for kind, topic in [(Twist, "cmd_vel"), (String, "shield/decision"), (MarkerArray, "shield/markers")]:
    node.create_subscription(kind, topic, lambda _, topic=topic: print(topic, flush=True), 10)
rclpy.spin(node)
"""


class Laptop:
    """A second network namespace, whose only link is to this one."""

    def __init__(self, holder):
        self.enter = ["nsenter", "--target", str(holder.pid), "--net", "--mount", "--wd=."]
        ip(f"link add robot type veth peer name laptop netns {holder.pid}")
        ip("address add 192.0.2.1/24 dev robot")
        ip("link set robot up")
        ip("address add 192.0.2.2/24 dev laptop", self.enter)
        ip("link set lo up", self.enter)
        self.plug("up")

    def plug(self, state):
        ip(f"link set laptop {state}", self.enter)
        if state == "up":
            ip("route replace default dev laptop", self.enter)
            until(lambda: "state UP" in ip("link show robot"), "the robot's link")
            until(lambda: "state UP" in ip("link show laptop", self.enter), "the laptop's link")

    def vanish(self):
        """As out of radio range: the link stays up, and what is sent there waits in the sender's socket."""
        ip("address flush dev laptop", self.enter)
        ip("neighbour flush dev robot")


def ip(arguments, enter=()):
    return subprocess.check_output([*enter, "ip", *arguments.split()], text=True)


@pytest.fixture
def laptop(monkeypatch):
    if os.environ.get("MOTION_SHIELD_ISOLATED") != "namespace":
        pytest.skip("needs network namespaces")
    # Safe here: the two namespaces have no link but the one between them.
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    monkeypatch.delenv("ROS_LOCALHOST_ONLY", raising=False)
    monkeypatch.setenv("PATH", os.environ["PATH"] + ":/usr/sbin:/sbin")
    hold = ["unshare", "--net", "--mount", "sh", "-c", "mount -t tmpfs tmpfs /dev/shm && echo && cat"]
    with subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        yield Laptop(holder)
        ip("link delete robot")


@pytest.mark.parametrize("remote", ["planner", "shield"])
def test_the_robot_stops_while_the_network_is_cut_and_then_carries_on(laptop, tmp_path, remote):
    with Graph(tmp_path) as graph:
        robot = Burger(graph)
        if remote == "planner":
            robot.start_shield()
            graph.start(*laptop.enter, sys.executable, "-c", PLANNER)
        else:
            config, robot.command = graph.profile(**PATIENT, **Surroundings(robot, "points").profile), twist(0.1)
            graph.start_node("shield_deadman", config)
            graph.start(*laptop.enter, BIN / "shield_node", "--ros-args", "-p", f"config:={config}")
        robot.outputs.next(lambda output: output == twist(0.1))

        laptop.plug("down")
        robot.await_stop()
        assert all(map(is_zero, robot.outputs.take(25)))
        laptop.plug("up")
        robot.outputs.next(lambda output: output == twist(0.1))


def test_the_robot_drives_on_when_a_watching_laptop_vanishes(laptop, tmp_path):
    with Graph(tmp_path) as graph:
        robot = Burger(graph)
        robot.planner.rate = 200
        robot.start_shield()
        watcher = graph.start(*laptop.enter, sys.executable, "-c", WATCHER)
        robot.drive(0.1)
        for topic in ["cmd_vel", "decision", "markers"]:
            watcher.await_output(topic)
        laptop.vanish()
        assert twist(0.1) in robot.outputs.take(1000)[-100:]
        assert "heartbeat ended" not in robot.dead_man.output()


def test_nodes_told_to_stay_on_their_computer_do(laptop, tmp_path):
    with Graph(tmp_path) as graph:
        confined, free = (graph.listen(Twist, f"/{name}/cmd_vel") for name in ["confined", "free"])
        config = graph.profile(sources=[{"name": "points", "type": "cloud", "topic": "points"}])

        def start(name, env):
            arguments = ["--ros-args", "-p", f"config:={config}", "-r", f"__ns:=/{name}"]
            for program, greeting in [("shield_deadman", "guarding"), ("shield_node", "Motion Shield")]:
                graph.start(*laptop.enter, BIN / program, *arguments, env=env).await_output(greeting)

        start("confined", {"ROS_LOCALHOST_ONLY": "1"} if HUMBLE else {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"})
        start("free", {})
        until(lambda: graph.node.count_subscribers("/free/points"), "the free shield's subscription")
        free.take(100)
        assert not confined.heard
        assert not graph.node.count_subscribers("/confined/points")


def test_a_dead_man_reaches_only_its_static_peers_and_shares_no_memory(laptop, tmp_path):
    with Graph(tmp_path) as graph:
        named, stranger = (graph.listen(Twist, f"/{name}/cmd_vel") for name in ["named", "stranger"])
        for name, peer in [("stranger", "192.0.2.3"), ("named", "192.0.2.1")]:
            arguments = ["--ros-args", "-p", "config:=turtlebot3_burger", "-r", f"__ns:=/{name}"]
            env = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": peer}
            dead_man = graph.start(*laptop.enter, BIN / "shield_deadman", *arguments, env=env)
            dead_man.await_output("guarding")
        named.take(100)
        env["ROS_STATIC_PEERS"] = "not a host"
        assert graph.start(*laptop.enter, BIN / "shield_deadman", *arguments, env=env).wait() == 2
        assert not stranger.heard
        assert "/dev/shm/fast" not in Path(f"/proc/{dead_man.popen.pid}/maps").read_text()


test_a_dead_man_reaches_only_its_static_peers_and_shares_no_memory.__test__ = not HUMBLE  # it has no static peers
