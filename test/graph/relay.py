"""A peer that can be killed. `relay.py TYPE SOURCE DESTINATION` passes one topic on, reliably."""

import pkgutil
import sys

import rclpy
from harness import BEST_EFFORT, RELIABLE

if __name__ == "__main__":
    type_name, source, destination = sys.argv[1:]
    rclpy.init(args=[])
    node = rclpy.create_node("relay", enable_rosout=False, start_parameter_services=False)
    kind = pkgutil.resolve_name(type_name)
    node.create_subscription(kind, source, node.create_publisher(kind, destination, RELIABLE).publish, BEST_EFFORT)
    rclpy.spin(node)
