"""The simulated arm's controllers, sensors and planner as rclpy nodes, around a live shield."""

import bisect
import contextlib
import json
import time

import yaml
from action_msgs.msg import GoalStatus
from control_msgs.action import FollowJointTrajectory, GripperCommand
from harness import LATCHED, ROOT, TIMEOUT, merged, until
from rclpy.action import ActionClient, ActionServer
from rclpy.duration import Duration
from rclpy.task import Future
from sensor_msgs.msg import JointState
from std_msgs.msg import Header, String
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint
from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesis, ObjectHypothesisWithPose

MODEL = ROOT / "internal/armsim"
JOINTS = ["pan", "shoulder", "elbow", "roll", "pitch", "spin"]
HOME = [0.0, 0.3, 1.5, 0.0, 1.34, 0.0]
# Time limits that a loaded machine can keep.
PATIENT = {
    "dead_man": {"timeout": 1.0},
    "timing": {"deadline": 1.0, "max_pause": 5.0},
    "people": {"max_age": 2.0},
    "arm": {
        "max_age": 1.0,
        "latency": 0.2,
        "max_hold": 30.0,
        "tracking_tolerance": 0.2,
        "objects": None,
        "gripper": {"assumed_object": "glass"},
    },
}


def seconds(stamp):
    return stamp.sec + stamp.nanosec / 1e9


def move(pan, duration):
    """From wherever the arm is to an angle of the first joint, at rest."""
    due = Duration(seconds=duration).to_msg()
    point = JointTrajectoryPoint(positions=[pan, *HOME[1:]], velocities=[0.0] * len(HOME), time_from_start=due)
    return JointTrajectory(joint_names=JOINTS, points=[point])


class Controller:
    """Runs cubics as joint_trajectory_controller does, with joints that follow exactly."""

    def __init__(self, graph):
        self.graph, self.finger, self.grip_effort, self.ending = graph, 0.04, None, None
        self.finger_goal, self.finger_speed = 0.04, 1.0  # m, m/s
        self.knots = [(0.0, HOME, [0.0] * len(HOME))]
        self.servers = [
            ActionServer(graph.node, FollowJointTrajectory, "arm_controller/follow_joint_trajectory", self.follow),
            ActionServer(graph.node, GripperCommand, "gripper_controller/gripper_cmd", self.grip),
        ]
        graph.node.create_subscription(JointTrajectory, "arm_controller/joint_trajectory", self.take, 10)
        graph.node.create_timer(0.02, self.watch)
        self.states = graph.stream(JointState, "joint_states", self.state, rate=50)

    def at(self, now):
        knots = self.knots
        i = bisect.bisect(knots, now, key=lambda knot: knot[0])
        if i in (0, len(knots)):
            return knots[max(i - 1, 0)][1:]
        (t0, p0, v0), (t1, p1, v1) = knots[i - 1], knots[i]
        span, u = t1 - t0, (now - t0) / (t1 - t0)
        w, ends = 1 - u, list(zip(p0, p1, v0, v1, strict=True))
        return (
            [a + (b - a) * u * u * (3 - 2 * u) + span * u * w * (c * w - d * u) for a, b, c, d in ends],
            [6 * (b - a) * u * w / span + c * w * (1 - 3 * u) + d * u * (1 - 3 * w) for a, b, c, d in ends],
        )

    def take(self, trajectory):
        now = time.time()
        start = seconds(trajectory.header.stamp) or now
        knots = [(start + seconds(p.time_from_start), list(p.positions), list(p.velocities)) for p in trajectory.points]
        self.knots = knots if knots[0][0] <= now else [(now, *self.at(now)), *knots]

    async def follow(self, handle):
        self.take(handle.request.trajectory)
        self.end(succeeded=False)
        self.ending = ending = Future(executor=self.graph.executor)
        (handle.succeed if await ending else handle.abort)()
        return FollowJointTrajectory.Result()

    def end(self, succeeded):
        if self.ending is not None:
            self.ending.set_result(succeeded)
        self.ending = None

    def watch(self):
        if time.time() > self.knots[-1][0]:
            self.end(succeeded=True)
        stride = self.finger_speed * 0.02
        self.finger = max(self.finger - stride, min(self.finger + stride, max(self.finger_goal, 0.02)))

    def grip(self, handle):
        """Reports at once, as a controller with a wide goal_tolerance does. The fingers meet something at 0.02."""
        self.finger_goal, self.grip_effort = handle.request.command.position, handle.request.command.max_effort
        handle.succeed()
        return GripperCommand.Result(position=self.finger, reached_goal=True)

    def state(self):
        stamp = self.graph.now()
        position, velocity = self.at(seconds(stamp))
        return JointState(
            header=Header(stamp=stamp),
            name=[*JOINTS, "finger"],
            position=[*position, self.finger],
            velocity=[*velocity, 0.0],
            effort=[0.0] * 7,
        )


class Goal:
    """A goal sent from the executor's own thread, since rclpy's action client is not safe from another."""

    def __init__(self, graph, client, message):
        self.graph, self.handle, self.response, self.feedback = graph, None, None, []
        graph.executor.create_task(self.run, client, message)

    async def run(self, client, message):
        self.handle = await client.send_goal_async(message, feedback_callback=self.feedback.append)
        self.response = await self.handle.get_result_async()

    def accepted(self):
        return until(lambda: self.handle, "the goal to be accepted")

    def cancel(self):
        """Returns once the server has answered."""
        task = self.graph.executor.create_task(self.accepted().cancel_goal_async)
        until(lambda: task.done() and task.result().done(), "an answer to the cancel")

    def result(self, timeout=2 * TIMEOUT):
        return until(lambda: self.response, "the goal's result", timeout)


class Arm:
    """A planner's view of the shielded arm. Set `person` to how far off someone stands, along y."""

    def __init__(self, graph, **changes):
        self.graph, self.person = graph, None
        self.config = graph.new_path("arm.yaml")
        stock = yaml.safe_load((MODEL / "arm.yaml").read_text())
        self.config.write_text(yaml.safe_dump(merged(merged(stock, PATIENT), changes)))
        self.shield = graph.start_node("shield_node", self.config)
        self.dead_man = graph.start_node("shield_deadman", self.config)
        graph.publisher(String, "robot_description", LATCHED).publish(String(data=(MODEL / "arm.urdf").read_text()))
        graph.stream(Detection3DArray, "people", self.people, rate=20)
        self.decisions = graph.listen(String, "shield/decision", convert=lambda message: json.loads(message.data))
        self.follower = ActionClient(graph.node, FollowJointTrajectory, "shielded_arm/follow_joint_trajectory")
        self.gripper = ActionClient(graph.node, GripperCommand, "shielded_gripper/gripper_cmd")

    def people(self):
        seen = Detection3DArray(header=Header(stamp=self.graph.now(), frame_id="base_link"))
        if (distance := self.person) is not None:
            hypothesis = ObjectHypothesisWithPose(hypothesis=ObjectHypothesis(class_id="person", score=0.9))
            seen.detections = [Detection3D(results=[hypothesis])]
            seen.detections[0].bbox.center.position.y = distance
        return seen

    def follow(self, trajectory):
        return Goal(self.graph, self.follower, FollowJointTrajectory.Goal(trajectory=trajectory))

    def grip(self, position):
        goal = GripperCommand.Goal()
        goal.command.position = position
        return Goal(self.graph, self.gripper, goal)

    def await_ready(self, send=None):
        """Discovery is per pair of endpoints, so only a goal that succeeds shows that all of them have met."""

        def succeeds():
            with contextlib.suppress(AssertionError):
                goal = send() if send else self.follow(move(0.0, 0.1))
                return goal.result(timeout=3).status == GoalStatus.STATUS_SUCCEEDED
            return False

        self.shield.await_output("idle")
        until(self.follower.server_is_ready, "the shield's action")
        until(succeeds, "a goal to succeed", timeout=2 * TIMEOUT)
