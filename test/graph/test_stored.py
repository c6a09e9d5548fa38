"""The node and the files that users keep."""

import shutil

from burger import Burger
from harness import BIN, ROOT

SAMPLES = ROOT / "test/stored/format1"


def test_an_earlier_releases_estop_holds_and_its_record_goes_on(graph):
    shutil.copytree(SAMPLES / "ros_home", graph.ros_home)
    key, record = SAMPLES / "sample.key", graph.ros_home / "motion_shield/robot1/shield/record"
    earlier = len(list(record.iterdir()))
    robot = Burger(graph, namespace="/robot1")
    robot.start_shield("-p", f"key_file:={key}")
    robot.await_diagnosis("the emergency stop is latched")
    assert graph.call("/robot1/shield/reset").success
    robot.drive(0.1)

    assert robot.shield.stop() == 0
    assert len(list(record.iterdir())) == earlier + 1
    verify = graph.start(BIN / "shield", "audit", "verify", record, "--key", key)
    assert verify.wait() == 0, verify.output()


def test_reload_does_not_claim_a_changed_mask(graph):
    for name in ("mask.yaml", "mask.pgm"):
        shutil.copy(SAMPLES / name, graph.folder)
    Burger(graph).start_shield(dead_man=False, zones=[{"name": "stairs", "type": "keep_out", "mask": "mask.yaml"}])
    assert graph.call("/shield/reload").success

    (graph.folder / "mask.pgm").write_text("P2 2 1 255 0 0\n")
    reply = graph.call("/shield/reload")
    assert not reply.success
    assert "takes a restart" in reply.message
