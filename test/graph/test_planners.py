"""Routes and agent tools against the live node."""

import cmath
import hashlib
import json
import socket
import subprocess
import time

import pytest
from arm_peer import Arm, Controller
from burger import PATIENT, Burger, twist
from geometry_msgs.msg import PoseStamped, TransformStamped
from harness import LATCHED, ROOT, TIMEOUT, until
from nav_msgs.msg import OccupancyGrid, Path
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

CELL = 0.05
TOKEN = "secret"


class RollingBurger(Burger):
    """Off the treadmill: odometry follows the commands."""

    at, heading, moved_at = 0j, 0.0, None

    def make_odometry(self):
        odometry, now = super().make_odometry(), time.monotonic()
        elapsed, self.moved_at = now - (self.moved_at or now), now
        self.heading += odometry.twist.twist.angular.z * elapsed
        self.at += cmath.rect(odometry.twist.twist.linear.x * elapsed, self.heading)
        own, turn = odometry.pose.pose, cmath.rect(1, self.heading / 2)
        own.position.x, own.position.y = self.at.real, self.at.imag
        own.orientation.w, own.orientation.z = turn.real, turn.imag
        return odometry


def room(wall_until):
    """A map 4 m square about the origin, with a post at (0.35, -0.1) and a wall along x = 1 from the bottom to a y."""
    grid = OccupancyGrid()
    grid.header.frame_id, grid.info.resolution, grid.info.width, grid.info.height = "map", CELL, 80, 80
    grid.info.origin.position.x = grid.info.origin.position.y = -2.0
    grid.data = [100 if x == 60 and y * CELL - 2 < wall_until else 0 for y in range(80) for x in range(80)]
    grid.data[38 * 80 + 47] = 100
    return grid


def pose(x, y):
    message = PoseStamped()
    message.header.frame_id, message.pose.position.x, message.pose.position.y = "map", float(x), float(y)
    return message


def start(graph, **changes):
    """The map is published before the shield starts, as a map server's is."""
    robot = RollingBurger(graph)
    localised = TransformStamped(child_frame_id="odom")
    localised.header.frame_id = "map"
    graph.publisher(TFMessage, "/tf_static", LATCHED).publish(TFMessage(transforms=[localised]))
    robot.maps = graph.publisher(OccupancyGrid, "map", LATCHED)
    robot.maps.publish(room(wall_until=0.5))
    robot.start_shield(config=graph.profile("turtlebot3_agents", **PATIENT | changes))
    robot.await_ready()
    return robot


def test_a_route_is_forwarded_then_recovered_then_halted_as_the_map_changes(graph):
    robot = start(graph)
    plans = graph.listen(Path, "plan", LATCHED)
    proposed = Path(header=pose(0, 0).header, poses=[pose(0, 0), pose(1, 0.9), pose(1.6, 0)])
    graph.stream(PoseStamped, "goal_pose", lambda: pose(1.6, 0), 5)  # what is sent before discovery is lost
    planner = graph.stream(Path, "plan_in", lambda: proposed, 5)
    plans.next(lambda plan: plan == proposed)
    planner.end()

    since = time.monotonic()
    robot.maps.publish(room(wall_until=1.3))
    recovered = plans.next(lambda plan: any(step.pose.position.y > 1.4 for step in plan.poses), since)
    assert recovered.poses[-1].pose.position == pose(1.6, 0).pose.position

    since = time.monotonic()
    robot.maps.publish(room(wall_until=2))
    plans.next(lambda plan: not plan.poses, since)
    robot.await_diagnosis("No safe path exists")


def test_a_topic_gives_its_principal_and_nothing_else_does(graph):
    robot = start(
        graph, agents={"principals": [{"name": "ada", "scopes": ["drive"], "max_speed": 0.05, "topic": "ada"}]}
    )
    replies = graph.listen(String, "ada/reply", convert=lambda message: json.loads(message.data))
    call = {"id": 1, "principal": "root", "tool": "drive", "arguments": {"forward": 50, "duration": 30}}
    caller = graph.stream(String, "ada", lambda: String(data=json.dumps(call)), 5)
    reply = replies.next(lambda reply: reply["decision"] != "deny")
    assert (reply["constraints"], reply["motion"]["principal"]) == ({"speed": 0.05}, "ada")
    robot.outputs.next(lambda output: output.linear.x == pytest.approx(0.05))
    call = {"tool": "stop"}
    robot.await_stop()
    caller.end()


class Agent:
    """An MCP client on the official Python SDK, in a process of its own."""

    def __init__(self, graph, section):
        command = [
            ROOT / "scripts/mcp-python",
            ROOT / "test/graph/mcp_client.py",
            f"http://{section['listen']}/mcp",
            TOKEN,
        ]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        graph.callback(self.process.wait, TIMEOUT)
        graph.callback(self.process.kill)
        self.tools = json.loads(self.process.stdout.readline())

    def call(self, tool, **arguments):
        print(json.dumps([tool, arguments]), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


def served(**grant):
    """An agents section that serves one principal on a free port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token = {"token_sha256": hashlib.sha256(TOKEN.encode()).hexdigest(), "token_expires": "2999-01-01T00:00:00Z"}
    return {"listen": f"127.0.0.1:{port}", "principals": [{"name": "model", **token, **grant}]}


def test_another_sdk_proposes_is_denied_replans_is_constrained_and_executes(graph):
    section = served(scopes=["go_to", "audit"], max_speed=0.15)
    robot = start(graph, agents=section)
    agent = Agent(graph, section)
    assert {"whoami", "go_to", "stop", "dry_run"} <= set(agent.tools)
    assert agent.call("drive", forward=0.1, duration=1)["violations"] == ["out_of_scope", "agent_scope"]

    def propose():
        reply = agent.call("go_to", goal=[0.7, 0], exact=True)
        time.sleep(0.06)  # under the limit on calls
        return "counterexample" in reply and reply

    denied = until(propose, "a ruling on the route")
    assert (denied["decision"], denied["violations"]) == ("deny", ["route_hits_obstacle"])
    assert denied["counterexample"]["point"] == pytest.approx([0.375, -0.075, 0], abs=1e-6)
    assert robot.outputs.heard[-1][1] == twist()

    since = time.monotonic()
    done = agent.call("go_to", goal=[0.7, 0], waypoints=denied["route"]["path"], speed=5, exact=True)
    assert (done["decision"], done["constraints"]) == ("allow_with_constraints", {"speed": 0.15})
    assert done["motion"]["state"] == "done"
    assert 0.1 < max(output.linear.x for output in robot.outputs.since(since)) <= 0.15
    assert abs(robot.at - 0.7) < 0.08
    robot.await_stop()
    assert [entry["decision"] for entry in agent.call("audit", count=2)["result"]] == ["deny", "allow_with_constraints"]


def test_an_agent_moves_grasps_and_releases_with_a_live_arm(graph):
    section = served(scopes=["state", "move_joint", "move_tool", "grasp", "release"], max_force=8)
    controller, arm = Controller(graph), Arm(graph, agents=section, tool_paths={}, policy="agents")
    arm.await_ready()
    arm.await_ready(lambda: arm.grip(0.04))
    agent = Agent(graph, section)

    def completes(tool, **arguments):
        reply = agent.call(tool, **arguments)
        assert reply.get("motion", {}).get("state") == "done", reply
        return reply

    completes("move_joint", joints={"pan": 0.1})
    assert controller.at(time.time())[0][0] == pytest.approx(0.1)

    denied = agent.call("move_tool", waypoints=[[0.45, 0, -0.02], [0.45, 0, 0.1]], speed=0.2, force=1)
    assert (denied["decision"], denied["counterexample"]["zone"]) == ("deny", "table")
    done = completes("move_tool", waypoints=denied["counterexample"]["repair"], speed=5, force=5, object="block")
    assert done["constraints"] == {"speed": 0.25, "tool_force": 2}  # the profile takes it to be a glass
    assert agent.call("state")["result"]["arm"]["tool"] == pytest.approx([0.45, 0, 0.1], abs=0.002)

    completes("grasp", force=60)
    assert (controller.finger, controller.grip_effort) == (0.02, 8)
    completes("move_tool", waypoints=[[0.45, 0, 0.055]], speed=0.1, force=1)
    completes("release")
    until(lambda: controller.finger == 0.04, "the fingers to open")
