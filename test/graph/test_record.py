"""The record and the pin in the running node."""

import contextlib
import itertools
import json
import os
import resource
import shutil
import signal
import subprocess

import pytest
from burger import PATIENT, Burger
from harness import BIN, ROOT, until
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


def test_an_estop_on_a_disk_with_no_block_or_inode_left_outlasts_a_restart(graph):
    if os.environ["MOTION_SHIELD_ISOLATED"] != "namespace":
        pytest.skip("needs a mount namespace")
    graph.ros_home.mkdir()
    subprocess.check_call(["mount", "-t", "tmpfs", "-o", "size=256k,nr_inodes=32", "tmpfs", graph.ros_home])
    graph.callback(subprocess.check_call, ["umount", "--lazy", graph.ros_home])
    robot = Burger(graph)
    robot.start_shield()
    robot.drive(0.1)
    for size in (4096 * 16, 0):
        with contextlib.suppress(OSError):
            for number in itertools.count():
                (graph.ros_home / f"filler_{size}_{number}").write_bytes(bytes(size))

    button = graph.send("/shield/estop", Bool(data=True))
    robot.await_denial("emergency")
    until((graph.ros_home / "motion_shield/shield/estop").exists, "the latch on disk")
    graph.node.destroy_publisher(button)
    robot.shield.stop(signal.SIGKILL)
    robot.shield = robot.start("shield_node")
    robot.await_diagnosis("no space left")
    robot.await_denial("emergency")
    assert graph.call("/shield/reset").success
    robot.drive(0.1)

    for filler in graph.ros_home.glob("filler_*"):
        filler.unlink()
    robot.await_diagnosis("recording")


def test_the_records_folder_may_start_from_the_home_folder(graph):
    config = graph.profile(record={"directory": "~/kept"})
    graph.start(BIN / "shield_node", "--ros-args", "-p", f"config:={config}", env={"HOME": str(graph.folder)})
    until(lambda: list(graph.folder.glob("kept/*.jsonl")), "the record")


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
    assert restarted.wait() == 2
    assert "does not match the pin" in restarted.output()
    record = graph.ros_home / "motion_shield/shield/record"
    assert graph.start(BIN / "shield", "audit", "verify", record, "--key", key).wait() == 0
