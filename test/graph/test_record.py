"""The record and the pin in the running node."""

import json
import resource
import shutil
import subprocess

from burger import PATIENT, Burger
from harness import BIN, ROOT
from std_msgs.msg import Bool


def test_a_disk_that_refuses_writes_stops_nothing_and_leaves_a_gap(graph, robot):
    usual = resource.prlimit(robot.shield.popen.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(robot.shield.popen.pid, resource.RLIMIT_FSIZE, (1, usual[1]))
    robot.drive(0.1)
    robot.await_diagnosis("file too large")
    robot.drive(0.15)
    robot.lidar.paused = True
    robot.await_stop()

    resource.prlimit(robot.shield.popen.pid, resource.RLIMIT_FSIZE, usual)
    robot.await_diagnosis("recording")
    robot.lidar.paused = False
    graph.send("/shield/estop", Bool(data=True))
    for _ in range(20):
        robot.decisions.next(lambda packet: packet["decision"] == "deny" and "emergency" in str(packet))
    assert robot.shield.stop() == 0

    record = graph.ros_home / "motion_shield/shield/record"
    entries = list(
        map(json.loads, subprocess.check_output([BIN / "shield", "audit", "show", "--json", record]).splitlines())
    )
    assert [entry["count"] > 0 for entry in entries if entry["kind"] == "gap"] == [True]
    held = [entry["count"] for entry in entries if entry["kind"] == "decision" and "emergency" in entry["text"]]
    assert sum(held) >= 20 > 2 * len(held), "a held robot's decisions are folded"


def test_a_keyed_pin_admits_only_the_reviewed_policy(graph):
    key, pin, policy = graph.new_path("key"), graph.new_path("pin"), graph.new_path("policy.yaml")
    key.write_text("0123456789abcdef\n")
    shutil.copy(ROOT / "config/policies/drive.yaml", policy)
    profile = graph.profile(**PATIENT, policy=str(policy))
    pin.write_bytes(subprocess.check_output([BIN / "shield", "pin", profile, "--key", key]))
    robot = Burger(graph)
    robot.start_shield("-p", f"pin:={pin}", "-p", f"key_file:={key}", config=profile)
    robot.drive(0.1)
    assert graph.call("/shield/reload").success

    policy.write_text(policy.read_text().replace("because: ", "because: Unreviewed. "))
    assert "does not match the pin" in graph.call("/shield/reload").message
    robot.drive(0.15)
    assert robot.shield.stop() == 0
    restarted = robot.start("shield_node")
    assert restarted.wait() != 0
    assert "does not match the pin" in restarted.output()
    assert (
        graph.start(
            BIN / "shield", "audit", "verify", graph.ros_home / "motion_shield/shield/record", "--key", key
        ).wait()
        == 0
    )
