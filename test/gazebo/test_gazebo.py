"""The stock burger profile against Gazebo's physics and lidar, judged by true poses. Run with `make test-gazebo`."""

import math
import signal

import pytest
from bridge import GazeboBurger
from burger import twist

WALL_X, DOORWAY_Y = 1.0, 1.0  # m, as in room.sdf
CORNERS = [(x, y) for x in (0.038, -0.102) for y in (0.07, -0.07)] + [(0.033, 0.089), (0.033, -0.089)]


def gap(pose):
    """The distance from the body to the wall, m."""
    return WALL_X - max(pose["x"] + x * math.cos(pose["yaw"]) - y * math.sin(pose["yaw"]) for x, y in CORNERS)


@pytest.fixture
def burger(graph):
    return GazeboBurger(graph)


def shield_at(burger, x, y, yaw=0.0):
    burger.place(x, y, yaw)
    burger.start_shield("-p", "use_sim_time:=true", config="turtlebot3_burger")
    burger.await_ready()


def test_without_the_shield_full_throttle_hits_the_wall(burger):
    burger.turn_wheels(twist(1.0))
    assert min(map(gap, burger.watch(3))) < 0.002


@pytest.mark.parametrize("yaw", [0.0, 0.6])
def test_full_throttle_stops_short_of_the_wall_and_can_back_away(burger, yaw):
    shield_at(burger, 0.3, -1.0, yaw)
    burger.command = twist(1.0)
    approach = burger.watch(12)
    print(f"least gap {min(map(gap, approach)):.3f} m")
    assert 0.21 < max(pose["speed"] for pose in approach) < 0.23
    assert 0.01 < min(map(gap, approach)) < 0.15

    burger.command = twist(-0.1)
    assert gap(burger.watch(3)[-1]) > gap(approach[-1]) + 0.15


def test_a_doorway_twice_the_robots_width_is_passed_at_full_speed(burger):
    shield_at(burger, 0.4, DOORWAY_Y)
    burger.drive(0.22)
    passage = burger.watch(5)
    assert passage[-1]["x"] - passage[0]["x"] > 0.95 * 0.22 * 5


@pytest.mark.parametrize("fault", ["killed shield", "silent lidar"])
def test_a_fault_at_full_speed_stops_the_robot(burger, fault):
    shield_at(burger, -1.5, 0.0)
    burger.drive(0.22)
    start = burger.truth.next(lambda pose: pose["speed"] > 0.21)
    if fault == "killed shield":
        burger.shield.send(signal.SIGKILL)
    else:
        burger.lidar.paused = True
    end = burger.watch(2)[-1]
    print(f"stopped in {end['x'] - start['x']:.3f} m")
    assert abs(end["speed"]) < 0.001
    assert end["x"] - start["x"] < (0.08 if fault == "killed shield" else 0.16)
