"""Gazebo's half of the test bridge: its topics as JSON lines on stdout, commands as JSON lines on stdin.

It is a process of its own because Gazebo's bindings and ROS's are built for different Pythons.
"""

import json
import math
import sys
import threading

from gz.msgs.boolean_pb2 import Boolean
from gz.msgs.laserscan_pb2 import LaserScan
from gz.msgs.odometry_pb2 import Odometry
from gz.msgs.pose_pb2 import Pose
from gz.msgs.twist_pb2 import Twist
from gz.transport import Node

PRINTING = threading.Lock()


def emit(topic, message, **fields):
    stamp = [message.header.stamp.sec, message.header.stamp.nsec]
    with PRINTING:
        print(json.dumps({"topic": topic, "stamp": stamp, **fields}), flush=True)


def emit_scan(scan):
    emit(
        "scan",
        scan,
        angle_min=scan.angle_min,
        angle_max=scan.angle_max,
        angle_increment=scan.angle_step,
        range_min=scan.range_min,
        range_max=scan.range_max,
        ranges=list(scan.ranges),
    )


def emit_motion(topic, odometry):
    position, turn, twist = odometry.pose.position, odometry.pose.orientation, odometry.twist
    yaw = 2 * math.atan2(turn.z, turn.w)
    emit(topic, odometry, x=position.x, y=position.y, yaw=yaw, speed=twist.linear.x, turn_rate=twist.angular.z)


def main():
    node = Node()
    node.subscribe(LaserScan, "/scan", emit_scan)
    node.subscribe(Odometry, "/odom", lambda odometry: emit_motion("odom", odometry))
    node.subscribe(Odometry, "/truth", lambda odometry: emit_motion("truth", odometry))
    wheels = node.advertise("/cmd_vel", Twist)
    for line in sys.stdin:
        match json.loads(line):
            case {"speed": speed, "turn_rate": turn_rate}:
                wheels.publish(Twist(linear={"x": speed}, angular={"z": turn_rate}))
            case {"x": x, "y": y, "yaw": yaw}:
                turn = {"z": math.sin(yaw / 2), "w": math.cos(yaw / 2)}
                pose = Pose(name="robot", position={"x": x, "y": y}, orientation=turn)
                # The reply does not matter: the caller watches truth for the new pose.
                node.request("/world/room/set_pose", pose, Pose, Boolean, 200)


if __name__ == "__main__":
    main()
