"""The topics that a base's profile can add to the stock ones, each with a hazard that stops the robot."""

import struct
from typing import ClassVar

from geometry_msgs.msg import Point, Pose, PoseArray, TransformStamped
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import PointCloud2, PointField, Range
from std_msgs.msg import Bool, Header
from tf2_msgs.msg import TFMessage

LIDAR = {"name": "scan", "topic": "scan", "min_range": 0.12, "max_range": 3.5}
STAIRS = {"name": "stairs", "type": "keep_out", "polygon": [[2, -1], [3, -1], [3, 1], [2, 1]]}


def transforms(robot, parent, child, x=0.0):
    transform = TransformStamped(header=Header(stamp=robot.now(), frame_id=parent), child_frame_id=child)
    transform.transform.translation.x = x
    return TFMessage(transforms=[transform])


class Surroundings:
    """Publishes some of TOPICS at 10 Hz. `profile` has their sections, and `hazard` names the one that shows danger."""

    # With a word of the denial that its hazard brings. The e-stop comes last, since it latches.
    TOPICS: ClassVar = {
        "sonar": "an obstacle",
        "points": "an obstacle",
        "costmap": "an obstacle",
        "people": "a person",
        "tf": "stairs",
        "pause": "input_locked",
        "shield/estop": "emergency",
    }

    def __init__(self, robot, *topics):
        self.robot, self.hazard, self.streams = robot, None, {}
        self.profile = {"sources": [LIDAR]}
        parts = {
            "sonar": (self.range, "sources", [{"name": "sonar", "type": "range", "topic": "sonar"}]),
            "points": (self.cloud, "sources", [{"name": "points", "type": "cloud", "topic": "points"}]),
            "costmap": (self.grid, "sources", [{"name": "costmap", "type": "grid", "topic": "costmap"}]),
            "people": (self.people, "people", {"type": "poses", "topic": "people"}),
            "tf": (lambda danger: transforms(robot, "map", "odom", 1.95 if danger else 0.0), "zones", [STAIRS]),
            "pause": (lambda danger: Bool(data=danger), "locks", [{"name": "pause", "topic": "pause"}]),
            "shield/estop": (lambda danger: Bool(data=danger), "locks", []),
        }
        for topic in topics:
            make, section, settings = parts[topic]
            self.profile[section] = self.profile[section] + settings if section in self.profile else settings
            self.streams[topic] = robot.graph.stream(
                type(make(False)), f"/{topic}", lambda make=make, topic=topic: make(self.hazard == topic), 10
            )

    def header(self, frame):
        return Header(stamp=self.robot.now(), frame_id=frame)

    def range(self, danger):
        distance = 0.08 if danger else 2.0
        return Range(header=self.header("base_scan"), field_of_view=0.4, min_range=0.01, max_range=3.0, range=distance)

    def cloud(self, danger):
        rays = [(left / 100, up / 100) for left in range(-20, 21) for up in range(-4, 5)]
        depths = [0.08 if danger and abs(left) < 0.05 and not up else 2.0 for left, up in rays]
        points = [struct.pack("<3f", x, x * left, x * up) for x, (left, up) in zip(depths, rays, strict=True)]
        fields = [
            PointField(name=name, offset=4 * i, datatype=PointField.FLOAT32, count=1) for i, name in enumerate("xyz")
        ]
        cloud = PointCloud2(header=self.header("base_scan"), fields=fields, height=1, width=len(points), point_step=12)
        cloud.row_step, cloud.data = 12 * len(points), b"".join(points)
        return cloud

    def grid(self, danger):
        grid = OccupancyGrid(header=self.header("odom"), data=[0] * 400)
        grid.info.resolution, grid.info.width, grid.info.height = 0.05, 20, 20
        grid.info.origin.position = Point(x=-0.5, y=-0.5)
        grid.data[10 * 20 + 11] = 100 if danger else 0
        return grid

    def people(self, danger):
        return PoseArray(header=self.header("odom"), poses=[Pose(position=Point(x=0.5 if danger else 8.0))])
