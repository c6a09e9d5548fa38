"""Faults in a running graph. The robot stops or carries on safely, and recovers by itself."""

import math
import time

from builtin_interfaces.msg import Time
from burger import Burger, is_zero, twist
from geometry_msgs.msg import Twist
from harness import BEST_EFFORT
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage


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


def test_each_peer_dies_and_comes_back(graph, robot):
    for stream, kind, topic, rate in (
        (robot.lidar, LaserScan, "/scan", 10),
        (robot.odometry, Odometry, "/odom", 20),
        (robot.planner, Twist, "/cmd_vel_in", 20),
    ):
        robot.drive(0.2)
        stream.end()
        graph.node.destroy_publisher(stream.publisher)
        robot.await_stop()
        graph.stream(kind, topic, stream.make, rate)
    robot.drive(0.2)


def test_every_topic_floods_at_ten_times_its_rate(graph, robot):
    graph.stream(LaserScan, "/scan", robot.make_scan, 100, BEST_EFFORT)
    graph.stream(Odometry, "/odom", robot.make_odometry, 200)
    graph.stream(Twist, "/cmd_vel_in", robot.make_command, 200)
    graph.stream(TFMessage, "/tf", TFMessage, 300)
    robot.drive(0.2)
    robot.ranges = [-math.inf] * 20 + [3.0] * 320 + [-math.inf] * 20
    robot.await_stop()
    assert all(map(is_zero, robot.outputs.take(200)))
    robot.ranges = [3.0] * 360
    robot.drive(0.2)
    robot.command = twist(0)
    robot.await_stop()
