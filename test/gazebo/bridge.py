"""ROS's half of the test bridge. It stands in for the sensors of the treadmill burger with Gazebo's."""

import json
import math
import subprocess
import threading
from pathlib import Path

from builtin_interfaces.msg import Time
from burger import Burger
from geometry_msgs.msg import Twist
from harness import ROOT, Inbox, until
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan

HERE = Path(__file__).parent
WITH_GAZEBO = ROOT / "scripts/with-gazebo"
START_TIMEOUT = 120  # s


class GazeboBurger(Burger):
    """`truth` hears where the robot really is. The lidar can be silenced with `lidar.paused`."""

    def __init__(self, graph):
        super().__init__(graph)
        self.truth, self.scans = Inbox("truth", lambda pose: pose), Inbox("scan", lambda scan: scan)
        self.clock = graph.publisher(Clock, "/clock")
        self.writing = threading.Lock()
        own = {"GZ_PARTITION": graph.folder.name, "GZ_HOMEDIR": str(graph.folder)}
        graph.start(WITH_GAZEBO, "gz-sim-main", "-s", "-r", "--headless-rendering", HERE / "room.sdf", env=own)
        self.gazebo = subprocess.Popen(
            [WITH_GAZEBO, "python3", HERE / "gazebo_side.py"],
            env=graph.env | own,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.relay = threading.Thread(target=self.relay_sensors, daemon=True)
        self.relay.start()
        graph.callback(self.end)
        graph.node.create_subscription(Twist, "/cmd_vel", self.turn_wheels, 10)
        self.scans.next(timeout=START_TIMEOUT)

    def make_scan(self):
        return None

    def make_odometry(self):
        return None

    def end(self):
        with self.writing:
            self.gazebo.stdin.close()
        self.gazebo.kill()
        self.relay.join()
        self.gazebo.wait()

    def tell(self, **fields):
        with self.writing:
            if not self.gazebo.stdin.closed:
                print(json.dumps(fields), file=self.gazebo.stdin, flush=True)

    def turn_wheels(self, command):
        self.tell(speed=command.linear.x, turn_rate=command.angular.z)

    def place(self, x, y, yaw=0.0):
        def arrived():
            self.tell(x=x, y=y, yaw=yaw)
            pose = self.watch(0.5)[-1]
            return math.dist((pose["x"], pose["y"], pose["yaw"]), (x, y, yaw)) < 0.005

        until(arrived, "the robot to be placed")

    def watch(self, seconds):
        """Returns the true poses of the next stretch of simulated time."""
        return self.truth.take(int(seconds * 50))

    def relay_sensors(self):
        for line in self.gazebo.stdout:
            if not line.endswith("\n"):
                return
            fields = json.loads(line)
            topic, (sec, nanosec) = fields.pop("topic"), fields.pop("stamp")
            stamp = Time(sec=sec, nanosec=nanosec)
            if topic == "truth":
                self.clock.publish(Clock(clock=stamp))
                self.truth.add(fields)
            elif topic == "odom":
                self.odometry.publisher.publish(odometry_of(stamp, **fields))
            elif not self.lidar.paused:
                scan = LaserScan(**fields)
                scan.header.stamp, scan.header.frame_id = stamp, "base_scan"
                self.lidar.publisher.publish(scan)
                self.scans.add(scan)


def odometry_of(stamp, x, y, yaw, speed, turn_rate):
    odometry = Odometry(child_frame_id="base_footprint")
    odometry.header.stamp, odometry.header.frame_id = stamp, "odom"
    pose, twist = odometry.pose.pose, odometry.twist.twist
    pose.position.x, pose.position.y = x, y
    pose.orientation.z, pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    twist.linear.x, twist.angular.z = speed, turn_rate
    return odometry
