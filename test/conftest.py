"""Fixtures for the tests that cross processes. Run them with `make test-graph`."""

import os

import pytest


@pytest.fixture
def graph(tmp_path):
    """A DDS domain and a ROS_HOME of this test's own. What its processes printed is shown if it fails."""
    if "MOTION_SHIELD_ISOLATED" not in os.environ:
        pytest.fail("these tests publish cmd_vel: run them under `scripts/with-ros scripts/isolate`")
    from harness import Graph

    with Graph(tmp_path) as graph:
        yield graph


@pytest.fixture
def robot(graph):
    """A burger in an empty room, behind a shield and its dead man, with a path for commands already proven."""
    from burger import Burger

    robot = Burger(graph)
    robot.start_shield()
    robot.await_ready()
    return robot


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """A test that CI skips would never run at all."""
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI must not skip this test. {report.longrepr[-1]}"
