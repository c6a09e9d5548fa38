"""A stand-in TurtleBot3 Burger and its planner.

It is on a treadmill: odometry reports the last command as its velocity but never moves, so what the lidar sees is
whatever the test puts in `ranges`.
"""

import json
import math
import time

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TransformStamped, Twist, TwistStamped
from harness import BEST_EFFORT, LATCHED, until
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

LIDAR_X = -0.032  # m from the axle
# A loaded machine may stall any process for a while. Tests of these limits pass their own profile.
PATIENT = {"dead_man": {"timeout": 0.5}, "timing": {"deadline": 1.0}}


def twist(x=0.0, yaw=0.0, y=0.0):
    message = Twist()
    message.linear.x, message.linear.y, message.angular.z = float(x), float(y), float(yaw)
    return message


def ahead(reading, degrees, beams=360, start=0):
    """A reading within some degrees of a bearing, in a room of 3 m."""
    return [reading if abs(math.remainder(360 * i / beams - start, 360)) <= degrees else 3.0 for i in range(beams)]


def is_zero(command):
    return command == Twist()


class Burger:
    """Publishes `scan`, `odom`, `/tf_static` and `cmd_vel_in`, and hears what the shield says."""

    def __init__(self, graph, namespace="", command_type=Twist, output_type=Twist, scan_qos=BEST_EFFORT):
        self.graph, self.namespace, self.command_type = graph, namespace, command_type
        self.now = graph.now  # gives each stamp
        self.ranges = [3.0] * 360  # counter-clockwise from straight ahead
        self.command = None  # what the planner asks for; None is silence
        self.shield = self.dead_man = None

        self.outputs = graph.listen(output_type, self.name("cmd_vel"), convert=lambda m: getattr(m, "twist", m))
        self.decisions = graph.listen(String, self.name("shield/decision"), convert=lambda m: json.loads(m.data))
        self.diagnostics = graph.listen(DiagnosticArray, "/diagnostics")
        self.mount = graph.publisher(TFMessage, "/tf_static", LATCHED)
        mount = TransformStamped(child_frame_id="base_scan")
        mount.header.frame_id = "base_footprint"
        mount.transform.translation.x, mount.transform.translation.z = LIDAR_X, 0.182
        self.mount.publish(TFMessage(transforms=[mount]))
        self.odometry = graph.stream(Odometry, self.name("odom"), self.make_odometry, 20)
        self.lidar = graph.stream(LaserScan, self.name("scan"), self.make_scan, 10, scan_qos)
        self.planner = graph.stream(command_type, self.name("cmd_vel_in"), self.make_command, 20)

    def name(self, topic):
        return f"{self.namespace}/{topic}"

    def make_scan(self):
        step = 2 * math.pi / len(self.ranges)
        scan = LaserScan(angle_increment=step, angle_max=2 * math.pi - step, range_min=0.12, range_max=3.5)
        scan.header.stamp, scan.header.frame_id = self.now(), "base_scan"
        scan.ranges = [float(distance) for distance in self.ranges]
        return scan

    def make_odometry(self):
        odometry = Odometry(child_frame_id="base_footprint")
        odometry.header.stamp, odometry.header.frame_id = self.now(), "odom"
        if self.outputs.heard:
            odometry.twist.twist = self.outputs.heard[-1][1]
        return odometry

    def make_command(self):
        command = self.command
        if command is None or self.command_type is Twist:
            return command
        stamped = TwistStamped(twist=command)
        stamped.header.stamp = self.now()
        return stamped

    def start_shield(self, *ros_args, config=None, dead_man=True, **changes):
        """Starts the shield on `config`, or on the patient burger profile with some sections changed."""
        self.config, self.ros_args = config or self.graph.profile(**PATIENT | changes), ros_args
        self.shield = self.start("shield_node")
        if dead_man:
            self.dead_man = self.start("shield_deadman")

    def start(self, program, *flags):
        """Starts either program again, with the same arguments."""
        return self.graph.start_node(program, self.config, *self.ros_args, namespace=self.namespace, flags=flags)

    def drive(self, x=0.0, yaw=0.0, y=0.0):
        """Keeps asking for a velocity, and returns once it passes unchanged."""
        self.command = wanted = twist(x, yaw, y)
        self.outputs.next(lambda output: output == wanted)

    def await_ready(self):
        """Returns, at rest and with a silent planner, once a command has been seen to pass."""
        self.drive(0.01)
        self.drive(0.0)
        self.command = None

    def await_stop(self, repeats=5):
        """Returns once the last few commands to the base have all been zero."""
        since = time.monotonic()

        def stopped():
            recent = self.outputs.since(since)[-repeats:]
            return len(recent) == repeats and all(map(is_zero, recent))

        until(stopped, lambda: f"a repeated stop; the last commands were {self.outputs.since()[-repeats:]}")

    def await_denial(self, text):
        """Returns once the base is stopped, and a decision has given the text as a reason."""
        self.decisions.next(lambda packet: packet["decision"] == "deny" and text in json.dumps(packet))
        self.await_stop()

    def statuses(self, array):
        """Returns this shield's part of a DiagnosticArray, by short name, such as "base"."""
        own = [status for status in array.status if status.hardware_id == self.name("shield")]
        return {status.name.partition(": ")[2]: status for status in own}

    def await_diagnosis(self, text):
        """Returns the next status whose message holds the text."""

        def matching(array):
            return [status for status in self.statuses(array).values() if text in status.message]

        return matching(self.diagnostics.next(matching))[0]
