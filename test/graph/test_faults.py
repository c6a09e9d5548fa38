"""Faults in a running graph. The robot stops or carries on safely, and recovers by itself."""

import math
import signal
import sys
import time
from pathlib import Path

from builtin_interfaces.msg import Time
from burger import Burger, ahead, is_zero, twist
from geometry_msgs.msg import Twist
from harness import BEST_EFFORT, LATCHED, until
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool
from surroundings import Surroundings, transforms
from tf2_msgs.msg import TFMessage

RELAY = Path(__file__).with_name("relay.py")
OPEN = [3.0] * 360
BLOCKED = ahead(-math.inf, 20)


class SimulatedTime:
    """Runs like Gazebo's: stamps are exact, and /clock follows behind them."""

    def __init__(self, graph):
        self.offset, self.paused_at = 500 - time.monotonic(), None
        graph.stream(Clock, "/clock", lambda: Clock(clock=self.now()), 20, BEST_EFFORT)

    def now(self):
        seconds = self.paused_at or time.monotonic() + self.offset
        return Time(sec=int(seconds), nanosec=int(seconds % 1 * 1e9))

    def pause(self):
        self.paused_at = time.monotonic() + self.offset

    def resume(self):
        self.offset, self.paused_at = self.paused_at - time.monotonic(), None


def test_the_clock_steps_both_ways_and_pauses(graph):
    robot, clock = Burger(graph), SimulatedTime(graph)
    robot.now = clock.now
    robot.start_shield("-p", "use_sim_time:=true")
    for step in (-100, 100):
        robot.drive(0.2)
        robot.lidar.paused = True
        clock.offset += step
        robot.await_stop()
        robot.lidar.paused = False
    robot.drive(0.2)
    clock.pause()
    robot.await_diagnosis("ROS time stands still")
    robot.await_stop()
    clock.resume()
    robot.drive(0.2)


def test_a_step_of_the_clock_forgets_neither_an_obstacle_nor_the_estop(graph):
    robot, clock = Burger(graph), SimulatedTime(graph)
    robot.now = clock.now
    robot.start_shield("-p", "use_sim_time:=true")

    def stays_stopped_through_steps():
        since = time.monotonic()
        for step in (-100, 100):
            clock.offset += step
            robot.outputs.take(8)
        assert all(map(is_zero, robot.outputs.since(since)))

    robot.drive(0.2)
    robot.ranges = BLOCKED
    robot.await_stop()
    stays_stopped_through_steps()
    robot.ranges = OPEN
    robot.drive(0.2)
    graph.send("/shield/estop", Bool(data=True))
    robot.await_denial("emergency")
    stays_stopped_through_steps()


def test_the_sensors_clock_steps_away_from_the_shields_and_back(graph, robot):
    for step, reason in ((100, "future"), (-100, "s old")):
        robot.drive(0.2)
        robot.now = lambda step=step: Time(sec=int(time.time()) + step)
        robot.await_denial(reason)
        robot.now = graph.now
    robot.drive(0.2)


def test_each_peer_is_killed_and_restarted(graph):
    """Each topic passes through a process of its own, whose endpoints outlive it in the graph."""
    robot, clock = Burger(graph), SimulatedTime(graph)
    robot.now = clock.now
    surroundings = Surroundings(robot, "tf")
    inputs = {
        "scan": (LaserScan, "scan"),
        "odom": (Odometry, "odom"),
        "cmd_vel_in": (Twist, "command_timeout"),
        "tf": (TFMessage, "map"),
        "clock": (Clock, "stands still"),
    }

    def relay(kind, source, destination):
        return graph.start(sys.executable, RELAY, f"{kind.__module__}:{kind.__name__}", source, destination)

    peers = {topic: relay(kind, topic, f"relayed/{topic}") for topic, (kind, _) in inputs.items()}
    base = relay(Twist, "relayed/cmd_vel", "cmd_vel")
    remappings = [word for topic in [*inputs, "cmd_vel"] for word in ("-r", f"/{topic}:=/relayed/{topic}")]
    robot.start_shield("-p", "use_sim_time:=true", *remappings, **surroundings.profile, frames={"max_age": 0.5})
    for topic, (kind, reason) in inputs.items():
        robot.drive(0.2)
        peers[topic].stop(signal.SIGKILL)
        robot.await_denial(reason)
        relay(kind, topic, f"relayed/{topic}")

    robot.drive(0.2)
    base.stop(signal.SIGKILL)
    relay(Twist, "relayed/cmd_vel", "cmd_vel")
    robot.drive(0.1)
    robot.shield.stop(signal.SIGKILL)
    robot.await_stop()  # the dead man has found the new base too


def test_each_further_topic_floods_and_its_hazard_still_stops_the_robot(graph):
    robot = Burger(graph)
    surroundings = Surroundings(robot, *Surroundings.TOPICS)
    robot.start_shield(**surroundings.profile)
    for topic, stream in surroundings.streams.items():
        stream.rate, enough = 10 * stream.rate, stream.sent + 20
        until(lambda stream=stream, enough=enough: stream.sent > enough, f"a flood on {topic}")
        robot.drive(0.2)
        surroundings.hazard = topic
        robot.await_denial(Surroundings.TOPICS[topic])
        stream.rate, surroundings.hazard = stream.rate / 10, None


def test_the_stock_topics_flood_together_at_ten_times_their_rate(graph, robot):
    graph.stream(LaserScan, "/scan", robot.make_scan, 100, BEST_EFFORT)
    graph.stream(Odometry, "/odom", robot.make_odometry, 200)
    graph.stream(Twist, "/cmd_vel_in", robot.make_command, 200)
    graph.stream(TFMessage, "/tf", lambda: transforms(robot, "base_footprint", "wheel"), 300)
    graph.stream(TFMessage, "/tf_static", lambda: transforms(robot, "base_footprint", "mast"), 10, LATCHED)
    robot.drive(0.2)
    robot.ranges = BLOCKED
    robot.await_stop()
    assert all(map(is_zero, robot.outputs.take(200)))
    robot.ranges = OPEN
    robot.drive(0.2)
    robot.command = twist(0)
    robot.await_stop()
