"""What Nav2's controller is told, across a restart of the shield and beside Nav2's own speed filter."""

import signal

from burger import Burger
from geometry_msgs.msg import Point, Pose, PoseArray
from nav2_msgs.msg import SpeedLimit
from std_msgs.msg import Header


def limited_by_a_person(graph):
    robot, poses = Burger(graph), [Pose(position=Point(x=0.5))]
    limits = graph.listen(SpeedLimit, "/speed_limit", convert=lambda m: m.speed_limit)
    graph.stream(
        PoseArray,
        "/people",
        lambda: PoseArray(header=Header(stamp=graph.now(), frame_id="base_footprint"), poses=poses[:]),
        10,
    )
    robot.start_shield(people={"type": "poses", "topic": "people", "max_age": 2.0})
    limits.next(lambda limit: limit > 0)
    return robot, poses, limits


def test_a_restarted_shield_lifts_the_limit_of_one_that_crashed(graph):
    robot, poses, limits = limited_by_a_person(graph)
    robot.shield.stop(signal.SIGKILL)
    poses.clear()
    robot.start("shield_node")
    limits.next(lambda limit: limit == 0)


def test_the_filters_limit_comes_back_when_the_shield_ends(graph):
    robot, _, limits = limited_by_a_person(graph)
    speed_filter = graph.stream(SpeedLimit, "/speed_limit", lambda: SpeedLimit(percentage=True, speed_limit=1.0), 10)
    relayed = graph.listen(SpeedLimit, "/speed_limit", convert=lambda m: (m.header.frame_id, m.speed_limit))
    relayed.next(lambda heard: heard == ("motion_shield", 1.0))
    speed_filter.make = lambda: SpeedLimit(percentage=True, speed_limit=80.0)
    relayed.next(lambda heard: heard[0] == "motion_shield" and heard[1] > 1.0)
    speed_filter.end()
    robot.shield.stop()
    relayed.next(lambda heard: heard == ("motion_shield", 80.0), since=0.0)
    assert 0 not in limits.since()[limits.since().index(1.0) :]
