"""The live shield between an rclpy action client and an rclpy trajectory controller."""

import json
import random
import signal
import time

import pytest
from action_msgs.msg import GoalStatus
from arm_peer import HOME, Arm, Controller, move
from harness import BEST_EFFORT, until
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory


@pytest.fixture
def arm(graph):
    controller = Controller(graph)
    arm = Arm(graph)
    arm.controller = controller
    arm.await_ready()
    return arm


def pan(arm):
    return arm.controller.at(time.time())[0][0]


def start_long_move(arm):
    goal = arm.follow(move(1.5, 8))
    until(lambda: pan(arm) > 0.05, lambda: f"the arm to move: {goal.response}")
    return goal


def await_stop_short(arm):
    """The controller has run out of trajectory, on the path and before its end."""
    until(lambda: arm.controller.knots[-1][1][0] < 1.5 and not any(arm.controller.at(time.time())[1]), "a stop")
    assert arm.controller.at(time.time())[0][1:] == pytest.approx(HOME[1:])
    return pan(arm)


def test_a_person_and_then_stale_joints_pause_a_move_that_still_succeeds(arm):
    goal = start_long_move(arm)
    arm.person = 1.0
    stopped = await_stop_short(arm)
    packet = arm.decisions.next(lambda packet: "iso15066_separation_distance_maintained" in packet["violations"])
    assert packet["counterexample"]["object"] == "a person"
    assert goal.response is None

    arm.person = None
    until(lambda: pan(arm) > stopped + 0.01, "the arm to resume")
    arm.controller.states.paused = True
    await_stop_short(arm)
    arm.decisions.next(lambda packet: "sensor_data_fresh" in packet["violations"])

    arm.controller.states.paused = False
    assert goal.result().status == GoalStatus.STATUS_SUCCEEDED, goal.response
    assert pan(arm) == pytest.approx(1.5)
    assert goal.feedback[-1].feedback.actual.positions[0] == pytest.approx(1.5, abs=0.05)


def test_the_dead_man_brakes_the_arm_when_the_shield_is_killed(arm):
    start_long_move(arm)
    arm.shield.stop(signal.SIGKILL)
    assert await_stop_short(arm) < 1.2


def test_a_shield_that_shuts_down_brakes_the_arm_and_ends_its_goal(arm):
    goal = start_long_move(arm)
    arm.shield.stop(signal.SIGINT)
    assert goal.result().status == GoalStatus.STATUS_ABORTED
    assert "shutting down" in goal.response.result.error_string
    assert await_stop_short(arm) < 1.2


def test_the_dead_man_halts_closing_fingers(arm):
    arm.await_ready(lambda: arm.grip(0.04))
    arm.controller.finger_speed = 0.004
    arm.grip(0.0)
    until(lambda: arm.controller.finger_goal == 0, "the grasp")
    arm.shield.stop(signal.SIGKILL)
    until(lambda: arm.controller.finger_goal > 0.02, "the fingers to be halted")


def test_the_dead_man_keeps_a_grip(arm):
    arm.await_ready(lambda: arm.grip(0.04))
    assert arm.grip(0.0).result().status == GoalStatus.STATUS_SUCCEEDED
    start_long_move(arm)
    arm.shield.stop(signal.SIGKILL)
    await_stop_short(arm)
    assert (arm.controller.finger, arm.controller.finger_goal) == (0.02, 0)


def test_a_cancel_brakes_on_the_path_and_the_dead_man_hears_of_it_first(arm):
    beats = arm.graph.listen(String, "shield/heartbeat", BEST_EFFORT, lambda message: json.loads(message.data))
    goal = start_long_move(arm)
    beats.next()
    cancelled = time.monotonic()
    goal.cancel()
    assert goal.result().status == GoalStatus.STATUS_CANCELED
    await_stop_short(arm)
    announced = beats.next(lambda beat: "pending" in beat, since=cancelled)
    assert list(announced["wills"]) == [announced["pending"]] == ["/arm_controller/joint_trajectory"]


def test_refusals_the_topic_and_the_gripper(arm):
    refused = arm.follow(move(2.9, 2)).result()
    assert refused.status == GoalStatus.STATUS_ABORTED
    assert "inspection_station" in refused.result.error_string

    stream = arm.graph.stream(JointTrajectory, "shielded_arm/joint_trajectory", lambda: move(-0.3, 0.5), rate=2)
    until(lambda: pan(arm) < -0.29, "the arm to follow the topic")
    stream.end()

    arm.await_ready(lambda: arm.grip(0.04))
    assert arm.grip(0.0).result().result.reached_goal
    assert arm.controller.grip_effort == 15  # it is taken to be glass
    assert arm.grip(0.04).result().status == GoalStatus.STATUS_ABORTED
    assert arm.controller.finger == 0.02


def test_a_thousand_overlapping_goals_and_cancels_all_end(arm):
    draw, goals = random.Random(1), []
    for _ in range(200):  # five at a time, since a service's queue is ten deep
        goals += [arm.follow(move(draw.uniform(-0.3, 0.3), draw.uniform(0.5, 2))) for _ in range(5)]
        for goal in goals[-5:]:
            goal.accepted()
        draw.choice(goals[-5:]).cancel()
    assert {goal.result().status for goal in goals} >= {GoalStatus.STATUS_ABORTED, GoalStatus.STATUS_CANCELED}
    assert arm.follow(move(0.5, 1)).result().status == GoalStatus.STATUS_SUCCEEDED
