"""Judges the arm's kinematics and admissions by Pinocchio, Coal and SciPy. Run it with `make test-arm-oracle`."""

import collections
import json
import os
import subprocess
import sys
import sysconfig
import xml.etree.ElementTree as ET
from pathlib import Path

import coal
import numpy as np
import pinocchio as pin
import pytest
import yaml
from scipy.interpolate import BPoly

ROOT = Path(__file__).resolve().parents[2]
URDFS = ROOT.parent / "shared/data/ros/urdf"
MESHES = Path(sysconfig.get_path("purelib")) / "cmeel.prefix/share/example-robot-data"
PACKAGES = {"example-robot-data": MESHES, "moveit_resources_panda_description": MESHES / "robots/panda_description"}
ARMS = {"panda": 7, "panda_primitives": 7, "ur5": 6, "ur10": 6, "so101": 5}
CASES = int(os.environ.get("CASES", "2500"))  # for each arm
SAMPLES, BOXES = 128, 6
MARGIN, LIMIT_MARGIN, SPARE = 0.01, 0.02, 0.05  # the stock policy's first two
RETREAT_DIP = 0.001  # how much nearer a retreat may come on its way; such cases are counted apart
ACCELERATION, SPEED = 8.0, 1.0


class Probe(subprocess.Popen):
    def __init__(self, mode, path):
        super().__init__([os.environ["PROBE"], mode, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(self, question):
        print(json.dumps(question), file=self.stdin, flush=True)
        return json.loads(self.stdout.readline())


@pytest.mark.parametrize("name", ARMS)
def test_kinematics(name):
    path, random, worst = URDFS / f"{name}.urdf", np.random.default_rng(1), 0.0
    model = pin.buildModelFromUrdf(str(path))
    data, names = model.createData(), list(model.names)[1:]
    leaders = {j.get("name"): j.find("mimic").get("joint") for j in ET.parse(path).findall("joint[mimic]")}
    with Probe("poses", path) as probe:
        for _ in range(1000):
            q = dict(zip(names, random.uniform(model.lowerPositionLimit, model.upperPositionLimit), strict=True))
            pin.framesForwardKinematics(model, data, np.array([q[leaders.get(joint, joint)] for joint in names]))
            for link, pose in probe.ask({joint: q[joint] for joint in names if joint not in leaders}).items():
                ours = np.array([list(column.values()) for column in [*pose["Axes"].values(), pose["At"]]]).T
                theirs = data.oMf[model.getFrameId(link, pin.BODY)].homogeneous[:3]
                worst = max(worst, np.abs(ours - theirs).max())
    print(f"\n{name}: poses differ by at most {worst:.1e}")
    assert worst < 1e-9


class Cell:
    """An arm's true shapes among some boxes."""

    def __init__(self, path, folder, joints):
        self.model, self.n = pin.buildModelFromUrdf(str(path)), joints
        for package, place in PACKAGES.items():
            (folder / package).symlink_to(place)
        search = [str(folder), str(path.parent)]
        self.shapes = pin.buildGeomFromUrdf(self.model, str(path), pin.COLLISION, package_dirs=search)
        self.data, self.rest = self.model.createData(), pin.neutral(self.model)
        self.low, self.high = self.model.lowerPositionLimit, self.model.upperPositionLimit
        self.links = [(self.model.frames[s.parentFrame].name, min(s.parentJoint, joints)) for s in self.objects()]
        for i in range(BOXES):
            self.shapes.addGeometryObject(pin.GeometryObject(f"box{i}", 0, pin.SE3.Identity(), coal.Box(1, 1, 1)))

    def objects(self):
        return self.shapes.geometryObjects

    def pair_up(self, nested, random):
        """Links of a wrist are never SPARE beyond the margin apart. Each pair is asked for what most postures have."""
        pairs, self.nested = [], []
        for i, (a, joint_a) in enumerate(self.links):
            pairs += [(i, len(self.links) + box) for box in range(BOXES) if joint_a > 0]
            for k, (b, joint_b) in enumerate(self.links[:i]):
                if abs(joint_a - joint_b) > 1:
                    (self.nested if {f"{a} and {b}", f"{b} and {a}"} & set(nested) else pairs).append((k, i))
        for pair in pairs + self.nested:
            self.shapes.addCollisionPair(pin.CollisionPair(*pair))
        checked = np.arange(len(pairs) + len(self.nested)) < len(pairs)
        room = np.full(len(checked), MARGIN + SPARE)
        for less in [0.03, 0.015, 0.0125]:
            wide, near = self.checker(checked, room), np.zeros(len(checked))
            for q in random.uniform(self.low, self.high, (100, self.model.nq)):
                pin.computeCollisions(self.model, self.data, self.shapes, wide, q, False)
                near += [result.isCollision() for result in wide.collisionResults]
            room[(near > 30) & np.array([k < len(self.links) for _, k in pairs + self.nested])] = less
        self.roomy = self.checker(checked, room)
        self.tight, self.dipped = self.checker(checked, MARGIN - 1e-5), self.checker(checked, MARGIN - RETREAT_DIP)

    def checker(self, active, margins):
        data = pin.GeometryData(self.shapes)
        for i, margin in enumerate(np.broadcast_to(margins, len(active))):
            data.collisionRequests[i].security_margin = float(margin)
            if not active[i]:
                data.deactivateCollisionPair(i)
        return data

    def scatter(self, random, reach):
        boxes = []
        for shape in list(self.objects())[len(self.links) :]:
            size, turn = random.uniform(0.002, 0.2, 3) * reach, random.normal(size=4)
            turn, at = turn / np.linalg.norm(turn), random.uniform(-0.8, 0.8, 3) * reach
            shape.geometry.halfSide = size / 2
            shape.geometry.computeLocalAABB()
            shape.placement = pin.XYZQUATToSE3([*at, *turn])
            centre = {"Position": fields(at), "Orientation": fields(turn)}
            hypothesis = {"Hypothesis": {"ClassID": "crate", "Score": 1}}
            boxes.append({"Results": [hypothesis], "Bbox": {"Center": centre, "Size": fields(size)}})
        return boxes

    def whole(self, q):
        return np.concatenate([q, self.rest[self.n :]])

    def touches(self, checker, path):
        order = np.argsort([f"{i:012b}"[::-1] for i in range(len(path))])  # coarse to fine, to find a hit early
        return any(
            pin.computeCollisions(self.model, self.data, self.shapes, checker, self.whole(path[i]), True) for i in order
        )

    def top_speed(self, positions, velocities):
        fastest = 0.0
        for q, v in zip(positions, velocities, strict=True):
            pin.forwardKinematics(self.model, self.data, self.whole(q), np.pad(v, (0, self.model.nv - self.n)))
            fastest = max(fastest, *(np.linalg.norm(twist.linear) for twist in self.data.v))
        return fastest


def fields(values):
    return dict(zip("XYZW", values, strict=False))


def wander(random, cell):
    """Two to six waypoints with one to three fields, often too fast, and sometimes past a limit."""
    low, high = cell.low[: cell.n], cell.high[: cell.n]
    q, time, orders, points = random.uniform(low + 0.1, high - 0.1), 0.0, random.integers(1, 4), []
    for i in range(count := random.integers(2, 7)):
        moving = 0 < i < count - 1
        lists = [q, *(random.normal(0, 0.3, (2, cell.n)) * moving)][:orders]
        point = dict(zip(["Positions", "Velocities", "Accelerations"], np.array(lists).tolist(), strict=False))
        points.append(point | {"TimeFromStart": {"Sec": int(time), "Nanosec": int(time % 1 * 1e9)}})
        q, time = np.clip(q + random.normal(0, 0.3, cell.n), low + 0.03, high - 0.03), time + random.uniform(0.2, 1.5)
    return points


def sample(points):
    times = [point["TimeFromStart"]["Sec"] + point["TimeFromStart"]["Nanosec"] / 1e9 for point in points]
    orders = [key for key in ["Positions", "Velocities", "Accelerations"] if points[0].get(key)]
    curve = BPoly.from_derivatives(times, [[point[key] for key in orders] for point in points])
    instants = np.linspace(0, times[-1], SAMPLES)
    return [curve(instants, order) for order in range(3)]


def write_profile(folder, path, joints):
    profile, everywhere = yaml.safe_load((ROOT / "config/panda.yaml").read_text()), {"min": [-9] * 3, "max": [9] * 3}
    profile["frames"]["base"] = "world" if path.stem.startswith("ur") else ET.parse(path).find("link").get("name")
    profile["arm"] |= {
        "urdf": str(path),
        "packages": {name: str(place) for name, place in PACKAGES.items()},
        "joints": joints,
        "max_velocity": None,
        "max_acceleration": [ACCELERATION] * len(joints),
        "max_speed": SPEED,
        "workspace": everywhere,
        "observed": [everywhere | {"name": "all"}],
        "obstacles": None,
        "objects": {"topic": "objects"},
        "classes": {"crate": {"fixture": True}},
        "gripper": None,
    }
    (folder / "arm.yaml").write_text(yaml.safe_dump(profile))
    return folder / "arm.yaml"


@pytest.mark.parametrize("name", [name for name in ARMS if name != "so101"])  # no package has its meshes
def test_admissions(name, tmp_path):
    path = URDFS / f"{name}.urdf"
    cell, random = Cell(path, tmp_path, ARMS[name]), np.random.default_rng(list(name.encode()))
    joints, reach = list(cell.model.names)[1 : cell.n + 1], 1.3 if name == "ur10" else 0.9
    low, high, tally, faults = cell.low[: cell.n], cell.high[: cell.n], collections.Counter(), []
    with Probe("admit", write_profile(tmp_path, path, joints)) as probe:
        cell.pair_up(nested := probe.ask({"Start": [0] * cell.n})["nested"] or [], random)
        while tally["proposed"] < CASES:
            cell.rest = random.uniform(cell.low, cell.high)
            boxes, points = cell.scatter(random, reach), wander(random, cell)
            start = points[0]["Positions"]
            if cell.touches(cell.roomy if tally["proposed"] % 2 else cell.tight, [start]):
                continue
            reply = probe.ask({"Start": start, "Boxes": boxes, "Trajectory": {"JointNames": joints, "Points": points}})
            q = sample(points)[0]
            spare = min((q - low).min(), (high - q).min()) > LIMIT_MARGIN + SPARE and not cell.touches(cell.roomy, q)
            admitted = bool(reply["sent"])
            tally.update(proposed=1, spare=int(spare), admitted=int(admitted), both=int(spare and admitted))
            if not reply["sent"]:
                if spare:
                    print("refused with room to spare:", reply["reason"], file=sys.stderr)
                continue
            sent, velocity, acceleration = sample(reply["sent"]["Points"])
            broken = {
                "path": np.abs(sent - q).max() > 1e-6,
                "position": min((sent - low).min(), (high - sent).min()) < LIMIT_MARGIN,
                "velocity": (np.abs(velocity) / cell.model.velocityLimit[: cell.n]).max() > 0.9 + 1e-6,
                "acceleration": np.abs(acceleration).max() > ACCELERATION,
                "speed": cell.top_speed(sent[::8], velocity[::8]) > SPEED,
                "clearance": not spare and cell.touches(cell.tight, sent),
            }
            if broken["clearance"] and "slow_retreat" in reply["reason"] and not cell.touches(cell.dipped, sent):
                broken["clearance"] = False
                tally["retreats that dip into the margin"] += 1
            faults += [(tally["proposed"], kind, reply["reason"]) for kind in broken if broken[kind]]
    print(f"\n{name}: {dict(tally)}, {len(faults)} violations; left unchecked: {nested}")
    assert faults == []
    assert tally["spare"] > CASES / 10
    assert tally["both"] >= 0.98 * tally["spare"]
