"""Who may drive: the dead man, other publishers, several inputs and several robots."""

import signal
import time

import pytest
from burger import Burger, is_zero, twist
from geometry_msgs.msg import Twist, TwistStamped
from std_msgs.msg import Bool

INPUTS = [
    {"name": "planner", "topic": "cmd_vel_in", "priority": 10},
    {"name": "joystick", "topic": "joy_vel", "priority": 100, "timeout": 3, "max_speed": 0.1},
]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_the_dead_man_stops_the_base_and_a_restart_is_no_bypass(robot, number):
    robot.drive(0.22)
    robot.shield.send(number)
    robot.await_stop()
    if number == signal.SIGKILL:
        robot.shield = robot.start("shield_node")
    else:
        robot.shield.send(signal.SIGCONT)
    robot.drive(0.22)


def test_no_motion_without_a_dead_man(robot):
    robot.drive(0.2)
    robot.dead_man.stop(signal.SIGKILL)
    robot.await_stop()
    robot.await_diagnosis("shield_deadman")
    robot.dead_man = robot.start("shield_deadman")
    robot.drive(0.2)


def test_a_base_with_its_own_timeout_needs_no_dead_man(graph):
    robot = Burger(graph)
    robot.start_shield(dead_man=False, base={"command_timeout": 0.5})
    robot.drive(0.2)


def test_another_publisher_is_named_and_holds_the_robot(graph, robot):
    robot.drive(0.2)
    rogue = graph.new_node("behavior_server")
    publisher = rogue.create_publisher(Twist, "/cmd_vel", 1)
    robot.await_diagnosis("/behavior_server")
    robot.await_stop()
    rogue.destroy_publisher(publisher)
    robot.drive(0.2)


def test_priority_timeout_and_lock(graph):
    robot = Burger(graph, output_type=TwistStamped)
    stamps = graph.listen(TwistStamped, "/cmd_vel", convert=lambda m: (m.header.stamp.sec, m.header.stamp.nanosec))
    locks = [{"name": "pause", "topic": "pause", "priority": 50}]
    robot.start_shield(inputs=INPUTS, locks=locks, output={"type": "TwistStamped"})
    robot.drive(0.2)

    since = time.monotonic()
    graph.send("/joy_vel", twist(-0.2))  # held steady, so it is not repeated
    robot.outputs.next(lambda output: output == twist(-0.1), since=since)
    assert robot.outputs.take(15) == [twist(-0.1)] * 15
    assert len(set(stamps.take(5))) == 5
    robot.drive(0.2)

    lock = graph.send("/pause", Bool(data=True))
    robot.await_stop()
    assert all(map(is_zero, robot.outputs.take(20)))
    lock.publish(Bool(data=False))
    robot.drive(0.2)


def test_each_cause_has_its_own_kind_of_stop(graph):
    robot = Burger(graph)
    robot.start_shield(stops={"silence": "ramped"}, base={"deceleration": 0.1})

    def speeds_until_rest(command):
        robot.drive(0.2)
        since, robot.command = time.monotonic(), command
        robot.await_stop()
        return {output.linear.x for output in robot.outputs.since(since)}

    assert speeds_until_rest(twist(0)) <= {0.2, 0.0}
    assert len(speeds_until_rest(None)) > 10


def test_one_robots_estop_leaves_the_others_moving(graph):
    robots = [Burger(graph, namespace=f"/robot{n}") for n in (1, 2, 3)]
    for robot in robots:
        robot.start_shield()
    for robot in robots:
        robot.drive(0.2)
    graph.send("/robot2/shield/estop", Bool(data=True))
    robots[1].await_stop()
    robots[0].drive(0.15)
    robots[2].drive(0.15)
    assert all(map(is_zero, robots[1].outputs.take(10)))
