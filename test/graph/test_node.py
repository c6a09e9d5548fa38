"""The node as a ROS citizen: start, stop, parameters, reload and --check."""

import json
import re
import shutil
import signal
from pathlib import Path

import pytest
import rclpy
import yaml
from burger import PATIENT, Burger, twist
from geometry_msgs.msg import Twist, TwistStamped
from harness import BIN, LATCHED, ROOT, until
from rcl_interfaces.msg import Parameter
from rcl_interfaces.srv import GetParameters, ListParameters, SetParameters
from std_msgs.msg import Bool
from surroundings import Surroundings
from tf2_msgs.msg import TFMessage


def test_passes_a_safe_command_stops_for_a_wall_and_records_both(graph, robot):
    robot.drive(0.2)
    robot.decisions.next(lambda packet: packet["decision"] == "allow")
    robot.ranges = [0.05] * 20 + [3.0] * 320 + [0.05] * 20
    robot.await_stop()

    values = {pair.key: pair.value for pair in robot.await_diagnosis("recording").values}
    assert robot.shield.stop() == 0
    record = graph.ros_home / "motion_shield/shield/record"
    assert graph.start(BIN / "shield", "audit", "verify", record, "--head", values["record_head"]).wait() == 0


def test_a_signal_ends_in_a_stop_without_the_dead_man(graph):
    robot = Burger(graph)
    robot.start_shield(dead_man=False, base={"command_timeout": 0.5})
    robot.drive(0.1)
    assert robot.shield.stop(signal.SIGTERM) == 0
    until(lambda: robot.outputs.since()[-1] == twist(), "a last stop")


def test_the_dead_man_shares_no_memory_with_the_shield(robot):
    """A shield that dies holding a lock in there would block the stop."""
    assert "/dev/shm/fast" not in Path(f"/proc/{robot.dead_man.popen.pid}/maps").read_text()


def test_a_shield_without_a_camera_shares_no_memory_with_the_base(graph):
    """The base's driver would hang on a lock that a dying shield held, and not hear the dead man."""
    robot = Burger(graph)
    robot.start_shield(**Surroundings(robot, "costmap").profile)
    robot.drive(0.1)
    assert "/dev/shm/fast" not in Path(f"/proc/{robot.shield.popen.pid}/maps").read_text()


def test_only_clouds_come_through_shared_memory(graph):
    robot = Burger(graph, namespace="/one")
    surroundings = Surroundings(robot, "points", "costmap")
    remaps = ["-r", "points:=/points", "-r", "/points:=/elsewhere", "-r", "costmap:=/costmap", "-r", "__node:=shield"]
    robot.start_shield(*remaps, **surroundings.profile)
    robot.drive(0.1)
    surroundings.hazard = "points"
    robot.await_denial("an obstacle")
    if "fastrtps" not in rclpy.get_rmw_implementation_identifier():
        return

    def listeners(topic):
        return {found.node_name for found in graph.node.get_subscriptions_info_by_topic(topic)}

    until(lambda: (listeners("/points"), listeners("/costmap")) == ({"_shield_bulk"}, {"shield"}), "two nodes")
    assert {name for name, _ in graph.node.get_publisher_names_and_types_by_node("_shield_bulk", "/one")} <= {"/rosout"}
    assert "/dev/shm/fast" in Path(f"/proc/{robot.shield.popen.pid}/maps").read_text()
    assert robot.shield.stop() == 0


def test_an_estop_outlasts_a_kill_until_it_is_reset(graph, robot):
    robot.drive(0.1)
    button = graph.send("/shield/estop", Bool(data=True), LATCHED)
    robot.await_stop()
    until((graph.ros_home / "motion_shield/shield/estop").exists, "the latch on disk")
    graph.node.destroy_publisher(button)

    robot.shield.stop(signal.SIGKILL)
    robot.shield = robot.start("shield_node")
    robot.shield.await_output("emergency stop")
    robot.await_stop()
    assert graph.call("/shield/reset").success
    robot.drive(0.1)


def test_parameters_come_from_a_file_and_are_read_only(graph):
    file = graph.new_path("parameters.yaml")
    sections = {"/**": {"config": "nonsense"}, "/a/shield": {"config": "turtlebot3_burger"}, "/b/shield": {"pin": "x"}}
    file.write_text(yaml.safe_dump({node: {"ros__parameters": values} for node, values in sections.items()}))
    graph.start(BIN / "shield_node", "--ros-args", "-r", "__ns:=/a", "--params-file", file)

    names = graph.call("/a/shield/list_parameters", ListParameters).result.names
    values = dict(zip(names, graph.call("/a/shield/get_parameters", GetParameters, names=names).values, strict=True))
    assert values["config"].string_value == "turtlebot3_burger"
    assert values["profile.base.max_speed"].double_value == 0.22
    assert values["digest"].string_value.startswith("sha256:")
    change = Parameter(name="profile.base.max_speed", value=values["profile.base.braking"])
    [result] = graph.call("/a/shield/set_parameters", SetParameters, parameters=[change]).results
    assert not result.successful
    assert "read-only" in result.reason


@pytest.mark.parametrize(
    ("argument", "complaint"),
    [
        ("config:=nowhere", "turtlebot3_burger"),
        ("profile.base.max_speed:=0.1", "set it in the profile"),
        ("pinn:=file", 'unknown parameter "pinn"'),
        ("pin:=absent.pin", "absent.pin"),
        ("use_sim_time:=1", "must be a bool"),
    ],
)
def test_refuses_to_start_on_a_bad_parameter(graph, argument, complaint):
    shield = graph.start_node("shield_node", "turtlebot3_burger", "-p", argument)
    assert shield.wait() == 2
    assert complaint in shield.output()


def test_a_ros_home_that_cannot_be_written_is_named_without_a_stack_trace(graph):
    command = BIN / "shield_node", "--ros-args", "-p", "config:=turtlebot3_burger"
    home = graph.profile() / "home"
    for flags in ([], ["--disable-external-lib-logs"]):
        shield = graph.start(*command, *flags, env={"ROS_HOME": str(home), "ROS_LOG_DIR": ""})
        assert shield.wait() == 2
        assert ("the e-stop cannot be stored" if flags else str(home)) in shield.output().splitlines()[-1]


def test_reload_takes_a_proven_policy_and_keeps_it_after_a_bad_one(graph):
    policy = graph.new_path("policy.yaml")
    shutil.copy(ROOT / "config/policies/drive.yaml", policy)
    robot = Burger(graph)
    robot.start_shield(policy=str(policy))
    robot.drive(0.2)

    def add(section, entry):
        policy.write_text(policy.read_text().replace(f"\n{section}:\n", f"\n{section}:\n  - {entry}\n"))

    add("rules", "{name: crawl, when: speed > 0.18, then: allow_with_constraints, cap: {speed: 0.18}, because: Test}")
    reply = graph.call("/shield/reload")
    assert reply.success, reply.message
    robot.outputs.next(lambda output: output.linear.x == pytest.approx(0.18))

    add("invariants", "{name: never_moves, on: [drive], when: speed > 0, must: deny}")
    reply = graph.call("/shield/reload")
    assert not reply.success
    assert "never_moves" in reply.message
    robot.outputs.next(lambda output: output.linear.x == pytest.approx(0.18))

    refused = robot.start("shield_node")
    assert refused.wait() == 2
    assert "never_moves" in refused.output()


def test_the_solver_is_resident_only_while_it_proves(graph):
    shield = graph.start_node("shield_node", "turtlebot3_burger")
    heap_kib = []
    for _ in range(8):
        assert graph.call("/shield/reload").success
        status = Path(f"/proc/{shield.popen.pid}/status").read_text()
        heap_kib.append(int(re.search(r"RssAnon:\s+(\d+)", status)[1]))
    assert max(heap_kib) - min(heap_kib) < 10_000, "the solver's heap is 17,000"
    mappings = Path(f"/proc/{shield.popen.pid}/smaps").read_text()
    [code_kib] = re.findall(r" r-xp .*/libz3\.so.*\n(?:.*\n)*?Rss: +(\d+)", mappings)
    assert int(code_kib) < 3000, "a proof touches over 7,000"


def test_refuses_to_take_its_own_output_for_a_proposal(graph):
    shield = graph.start_node("shield_node", "turtlebot3_burger", "-r", "cmd_vel_in:=cmd_vel")
    assert shield.wait() == 2
    assert "/cmd_vel is both an input and the output" in shield.output()


def test_check_passes_a_sound_graph_and_leaves_the_robot_moving(robot):
    robot.drive(0.1)
    check = robot.start("shield_node", "--check")
    assert check.wait() == 0, check.output()
    assert "also publishes" not in robot.shield.output()


def test_check_names_each_fault(graph):
    graph.node.destroy_publisher(Burger(graph, command_type=TwistStamped).mount)
    graph.publisher(TFMessage, "/tf_static")
    graph.new_node("teleop").create_publisher(Twist, "/cmd_vel", 1)
    inputs = [{"name": name, "topic": name} for name in ("cmd_vel_in", "joystick", "tools")]
    config = graph.profile("turtlebot3_agents", **PATIENT, inputs=inputs, agents={"input": "tools"})
    check = graph.start_node("shield_node", config, "-r", "scan:=lidar", flags=["--check", "--json"])
    assert check.wait() == 1
    report = json.loads(check.output().splitlines()[0])  # the middleware may complain after it, on stderr
    findings = {finding["topic"]: finding for finding in report["findings"]}
    assert findings["/cmd_vel_in"]["problem"] == "/cmd_vel_in carries TwistStamped, the profile says Twist"
    assert "published on /scan" in findings["/lidar"]["remedy"]
    assert "transient local" in findings["/tf_static"]["remedy"]
    assert "/teleop also publishes" in findings["/cmd_vel"]["problem"]
    awaited = {note["topic"] for note in report["notes"]}
    assert awaited & {"/joystick", "/tools"} == {"/joystick"}
