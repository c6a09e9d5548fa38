"""The two ways to install: colcon from a git URL, and the archive. Both are built from the last commit."""

import hashlib
import json
import os
import subprocess
import zipfile

import pytest
from burger import Burger, ahead
from harness import ROOT

from_git = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")


def run(*command, cwd, env=None):
    done = subprocess.run(command, cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def clone(workspace):
    source = workspace / "src/motion_shield"
    run("git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), source, cwd=workspace)
    return source


def gates_a_command(graph, setup):
    """Finds the programs as `ros2 run` does, and runs them on a stock profile from an unrelated folder."""
    run_installed = (
        'cd / && source "$0" && exec "${AMENT_PREFIX_PATH%%:*}/lib/motion_shield/$1" '
        "--ros-args -p config:=turtlebot3_burger"
    )
    robot = Burger(graph)
    for program in ("shield_node", "shield_deadman"):
        graph.start("bash", "-c", run_installed, setup, program)
    robot.drive(0.2)
    robot.ranges = ahead(0.05, 20)
    robot.decisions.next(lambda packet: "stopping_distance" in packet["violations"])
    robot.await_stop()
    run("bash", "-c", 'source "$0" && shield verify drive', setup, cwd="/")


def has_launch_files(prefix):
    assert (prefix / "share/ament_index/resource_index/packages/motion_shield").exists()
    assert (prefix / "share/motion_shield/launch/nav2.launch.py").exists()


@from_git
def test_colcon_builds_tests_and_installs_from_a_git_url(graph, tmp_path):
    source = clone(tmp_path)
    assert run("colcon", "list", "--names-only", cwd=tmp_path).split() == ["motion_shield"]
    run("colcon", "build", cwd=tmp_path)
    run("colcon", "test", "--ctest-args", "-R", "stock_policy", cwd=tmp_path)
    assert "1 test, 0 errors, 0 failures" in run("colcon", "test-result", cwd=tmp_path)
    assert run("git", "status", "--porcelain", "--ignored", cwd=source) == ""

    run("rm", "-rf", "src", "build", cwd=tmp_path)
    has_launch_files(tmp_path / "install/motion_shield")
    gates_a_command(graph, tmp_path / "install/local_setup.bash")


@from_git
def test_the_archive_runs_outside_the_checkout(graph, tmp_path):
    source = clone(tmp_path)
    run("make", "dist", cwd=source)
    (archive,) = source.glob("dist/*.tar.gz")
    run("sha256sum", "--check", f"{archive.name}.sha256", cwd=archive.parent)
    prefix = tmp_path / "unpacked here"
    prefix.mkdir()
    run("tar", "-xzf", archive, "--strip-components=1", cwd=prefix)
    run("rm", "-rf", "src", cwd=tmp_path)

    on_test_ros = "MOTION_SHIELD_TEST_ROS" in os.environ
    assert ("not-a-release" in archive.name) == (prefix / "NOT_A_RELEASE").exists() == on_test_ros
    bom = json.loads((prefix / "bom.cdx.json").read_text())
    parts = {part["name"]: part for part in bom["components"]}
    node = prefix / "lib/motion_shield/shield_node"
    assert bom["bomFormat"] == "CycloneDX"
    assert parts["shield_node"]["hashes"][0]["content"] == hashlib.sha256(node.read_bytes()).hexdigest()
    assert "librcl.so" in parts
    linked = [line.split() for line in run("go", "version", "-m", node, cwd=prefix).splitlines() if "\tdep\t" in line]
    assert linked
    for _, module, version, *_ in linked:
        assert parts[module]["version"] == version
        assert any((prefix / "licenses" / module).iterdir())
    version = run(prefix / "bin/shield", "--version", cwd="/").split()[-1]
    assert archive.name.startswith(f"motion_shield-{version}-{os.environ['ROS_DISTRO']}-")

    has_launch_files(prefix)
    gates_a_command(graph, prefix / "setup.bash")


TOOLCHAIN = ROOT / "scripts/install-toolchain"
PINS = dict(line.split("=") for line in TOOLCHAIN.read_text().splitlines() if "_version=" in line)


def stand_ins(folder, z3, **scripts):
    """A PATH on which dpkg reports that version of Z3, and apt-get only prints what it is asked."""
    folder.mkdir()
    scripts |= {"dpkg-query": f"echo installed {z3}-1", "apt-get": 'echo apt-get "$@"', "sudo": 'exec "$@"'}
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"


def test_the_toolchain_script_installs_z3_only_over_another_version(tmp_path):
    def asked(z3):
        return run(TOOLCHAIN, "--runtime", cwd=ROOT, env={"PATH": stand_ins(tmp_path / z3, z3)})

    assert asked(PINS["z3_version"]) == ""
    assert asked("4.4.1").endswith(f" libz3-4={PINS['z3_version']}-*\n")


def test_the_toolchain_script_replaces_an_old_go_and_then_leaves_it_alone(tmp_path):
    """The old Go is this one claiming another version. The release is a stand-in, from a proxy in a folder."""
    real_go, architecture = run("sh", "-c", "command -v go; go env GOARCH", cwd="/").split()
    path = stand_ins(tmp_path / "old", PINS["z3_version"], go=f'[ "$1" = env ] && echo go1.18 || exec {real_go} "$@"')

    version = f"v0.0.1-{PINS['go_version']}.linux-{architecture}"
    served = tmp_path / "proxy/golang.org/toolchain/@v"
    served.mkdir(parents=True)
    (served / f"{version}.info").write_text(json.dumps({"Version": version}))
    (served / f"{version}.mod").write_text("module golang.org/toolchain\n")
    with zipfile.ZipFile(served / f"{version}.zip", "w") as release:
        for name in ("bin/go", "pkg/tool/compile", "src/_go.mod"):
            release.writestr(f"golang.org/toolchain@{version}/{name}", f"#!/bin/sh\necho {PINS['go_version']}\n")

    prefix = tmp_path / "prefix"
    env = {"PATH": f"{prefix}/bin:{path}", "GOSUMDB": "off"}
    run(TOOLCHAIN, prefix, cwd=ROOT, env=env | {"GOPROXY": (tmp_path / "proxy").as_uri()})
    home = prefix / "lib" / PINS["go_version"]
    assert run(prefix / "bin/go", cwd="/") == run(home / "pkg/tool/compile", cwd="/") == PINS["go_version"] + "\n"
    assert (home / "src/go.mod").exists()
    run(TOOLCHAIN, prefix, cwd=ROOT, env=env | {"GOPROXY": "off"})
