"""What the base is sent, through real topics, in each situation where today's tools drive on."""

import math
import time

import pytest
from burger import LIDAR_X, Burger, ahead, is_zero, twist
from geometry_msgs.msg import Twist, TwistStamped
from harness import BEST_EFFORT, RELIABLE, until
from visualization_msgs.msg import Marker, MarkerArray

NOSE = 0.038 - LIDAR_X  # m from the lidar
TOP_SPEED = 0.22


def stopping_distance(speed):
    """In Gazebo: 0.1 s to react, then 1 m/s²."""
    return 0.1 * speed + speed**2 / 2


def full_speed(robot):
    robot.ranges, robot.command = [3.0] * 360, twist(0.5)
    robot.outputs.next(lambda output: output.linear.x == TOP_SPEED)


def stays_stopped(robot, rule):
    robot.await_stop()
    robot.decisions.next(lambda packet: rule in packet["violations"], since=time.monotonic() - 1)
    assert all(map(is_zero, robot.outputs.take(15)))


def test_an_obstacle_gets_zeros_for_as_long_as_it_is_there(robot):
    for near in (-math.inf, 0.06):
        full_speed(robot)
        robot.ranges = ahead(near, 15)
        stays_stopped(robot, "stopping_distance")
    assert all(map(is_zero, robot.outputs.take(60)))
    robot.await_diagnosis("stopped for")
    robot.command = twist(-0.2)
    assert robot.outputs.next(lambda output: not is_zero(output)).linear.x < 0
    full_speed(robot)


def test_a_dead_lidar_is_not_an_empty_room(robot):
    for showing in ([3.0] * 360, ahead(-math.inf, 15)):
        full_speed(robot)
        robot.ranges = showing
        robot.outputs.take(6)
        robot.lidar.paused = True
        assert "limit 0.45 s" in robot.await_diagnosis("scan is").message
        stays_stopped(robot, "sensor_stale")
        robot.lidar.paused = False
    robot.shield.await_output("s old, limit 0.45 s")
    full_speed(robot)
    robot.ranges = [math.nan] * 360
    stays_stopped(robot, "sensor_invalid")
    full_speed(robot)


def test_it_starts_frozen_until_it_has_a_scan_and_its_transform(graph):
    robot = Burger(graph)
    scan, robot.lidar.paused, robot.command = robot.make_scan, True, twist(0.2)
    robot.start_shield()
    robot.await_diagnosis("nothing has arrived on scan")

    def unplaced():
        message = scan()
        message.header.frame_id = "laser"
        return message

    robot.lidar.make, robot.lidar.paused = unplaced, False
    robot.await_diagnosis('no transform joins frame "laser"')
    assert robot.outputs.since() and all(map(is_zero, robot.outputs.since()))
    robot.lidar.make = scan
    robot.drive(0.2)


def test_a_silent_or_broken_planner_gets_a_stop_and_then_a_ramp(robot):
    full_speed(robot)
    robot.command = None
    stays_stopped(robot, "command_timeout")
    full_speed(robot)
    robot.command = twist(math.nan)
    stays_stopped(robot, "command_invalid")
    since = time.monotonic()
    robot.drive(0.2, 0.4)
    ramp = [output for output in robot.outputs.since(since) if not is_zero(output)]
    assert ramp[0].linear.x < 0.1
    assert all(output.angular.z == pytest.approx(2 * output.linear.x) for output in ramp)


def test_a_scan_decides_the_standing_command(graph):
    robot = Burger(graph)
    robot.start_shield(inputs=[{"name": "planner", "topic": "cmd_vel_in", "timeout": 60}])
    robot.drive(0.2)
    robot.command = None
    assert all(output == twist(0.2) for output in robot.outputs.take(20))
    robot.ranges = ahead(-math.inf, 15)
    stays_stopped(robot, "stopping_distance")


def test_what_passes_can_stop(graph):
    robot = Burger(graph)
    robot.start_shield()
    markers = graph.listen(MarkerArray, "/shield/markers")
    robot.await_ready()
    robot.command = twist(100, 200)
    output = robot.outputs.next(lambda output: output.linear.x == pytest.approx(TOP_SPEED))
    assert output.angular.z == pytest.approx(2 * TOP_SPEED)
    for distance, degrees in ((0.25, 1), (0.14, 0)):
        full_speed(robot)
        robot.ranges = ahead(distance, degrees)
        robot.outputs.next(lambda output: 0 < output.linear.x < TOP_SPEED)
        assert all(stopping_distance(output.linear.x) < distance - NOSE for output in robot.outputs.take(15))

    def drawn(array):
        return {marker.ns for marker in array.markers if marker.action == Marker.ADD}

    markers.next(lambda array: drawn(array) >= {"footprint", "stopping_envelope", "limiting_point"})


def test_turning_on_the_spot_minds_the_corners(graph):
    robot = Burger(graph)
    robot.start_shield(base={"footprint": [[0.4, 0.1], [-0.1, 0.1], [-0.1, -0.1], [0.4, -0.1]]})
    robot.drive(yaw=0.3)
    robot.ranges = ahead(0.4, 1, start=21)  # 4 cm from the left side, near the nose
    robot.outputs.next(lambda output: output.angular.z < 0.1)
    robot.drive(yaw=-0.3)


def test_real_lidar_habits(robot):
    robot.ranges = ahead(0.0, 2)
    robot.drive(0.2)
    robot.ranges = ahead(0.0, 30)
    robot.outputs.next(lambda output: output.linear.x == 0.15)

    scan, frames = robot.make_scan, iter(range(10**6))
    near = math.nan

    def lds_02():
        message, frame = scan(), next(frames)
        beams, start = 260 + frame % 11, frame % 7
        message.angle_min, message.angle_increment = math.radians(start), 2 * math.pi / beams
        message.range_min, message.range_max = 0.0, 100.0
        message.ranges = ahead(near, 2, beams, -start)
        return message

    robot.lidar.make = lds_02
    robot.drive(0.2)
    near = 0.05
    stays_stopped(robot, "stopping_distance")


@pytest.mark.parametrize(
    ("command_type", "output_type", "scan_qos"), [(Twist, TwistStamped, RELIABLE), (TwistStamped, Twist, BEST_EFFORT)]
)
def test_either_type_on_either_side(graph, command_type, output_type, scan_qos):
    robot = Burger(graph, command_type=command_type, output_type=output_type, scan_qos=scan_qos)
    robot.start_shield(
        inputs=[{"name": "planner", "topic": "cmd_vel_in", "type": command_type.__name__}],
        output={"type": output_type.__name__},
    )
    robot.drive(0.2, 0.1)


def test_a_type_mismatch_is_explained(graph):
    robot = Burger(graph, command_type=TwistStamped)
    robot.command = twist(0.2)
    robot.start_shield()
    robot.await_diagnosis("cmd_vel_in carries TwistStamped, the profile says Twist")
    until(robot.outputs.since, "a stop")
    assert all(map(is_zero, robot.outputs.since()))
