"""Judges the arm's kinematics and admissions by Pinocchio, Coal and SciPy. Run it with `make test-arm-oracle`."""

import collections
import contextlib
import json
import os
import shutil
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
REACH = {"ur10": 1.3, "so101": 0.45}
CASES = int(os.environ.get("CASES", "2500"))  # for each arm
SAMPLES, BOXES = 128, 6
FINE_MESH = 5000  # triangles
MARGIN, FOLD_MARGIN, LIMIT_MARGIN = 0.01, 0.02, 0.02  # the stock policy's
CLOSE = 0.025  # links that never get this far apart keep MARGIN, and the others FOLD_MARGIN
SPARE, ROUNDING = 0.05, 1e-5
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
        self.fine = {}  # Coal takes milliseconds over these, so their convex hulls are asked first
        for i, shape in enumerate(self.objects()):
            if getattr(shape.geometry, "num_tris", 0) > FINE_MESH:
                self.fine[i] = shape.geometry.clone()
                self.fine[i].buildConvexHull(False, "Qt")
                shape.geometry = self.fine[i].convex
        for i in range(BOXES):
            self.shapes.addGeometryObject(pin.GeometryObject(f"box{i}", 0, pin.SE3.Identity(), coal.Box(1, 1, 1)))

    def objects(self):
        return self.shapes.geometryObjects

    def pair_up(self, nested, random):
        """Finds each pair's margin. Links that seldom have SPARE beyond it are asked for what most postures have."""
        names, pairs = [name for name, _ in self.links] + [f"box{i}" for i in range(BOXES)], []
        for i, (a, joint_a) in enumerate(self.links):
            pairs += [(i, len(self.links) + box) for box in range(BOXES) if joint_a > 0]
            for k, (b, joint_b) in enumerate(self.links[:i]):
                if abs(joint_a - joint_b) > 1 and not {f"{a} and {b}", f"{b} and {a}"} & set(nested):
                    pairs.append((k, i))
        for pair in pairs:
            self.shapes.addCollisionPair(pin.CollisionPair(*pair))
        own = np.array([k < len(self.links) for _, k in pairs])
        self.between = np.array([f"{names[i]} and {names[k]}" for i, k in pairs])  # a link may have many shapes
        postures = random.uniform(self.low, self.high, (100, self.model.nq))
        within = self.checker(np.where(own, CLOSE, 0))
        self.close = sorted(set.intersection(*({*self.between[own & self.hits(within, q)]} for q in postures)))
        self.margins = np.where(own & ~np.isin(self.between, self.close), FOLD_MARGIN, MARGIN)
        self.room = self.margins + SPARE
        for less in [0.02, 0.005, 0.0025]:
            wide = self.checker(np.where(own, self.room, 0))
            crowded = own & (sum(self.hits(wide, q).astype(int) for q in postures) > 30)
            self.room[crowded] = self.margins[crowded] + less
        self.roomy, self.tight = self.checker(self.room), self.checker(self.margins - ROUNDING)

    def hits(self, checker, whole):
        pin.computeCollisions(self.model, self.data, self.shapes, checker, whole, False)
        return np.array([result.isCollision() for result in checker.collisionResults])

    def distance(self, checker, i):
        """Between the true shapes of a pair, as they were last placed."""
        pair, ends = self.shapes.collisionPairs[int(i)], []
        for k in [pair.first, pair.second]:
            place = checker.oMg[k]
            ends += [self.fine.get(k, self.objects()[k].geometry), coal.Transform3s(place.rotation, place.translation)]
        return coal.distance(*ends, coal.DistanceRequest(), coal.DistanceResult())

    def gaps(self, q, within):
        """The distance between the two links of each pair, or infinity for some of those beyond a checker's margins."""
        gaps = np.full(len(self.room), np.inf)
        for i in np.flatnonzero(self.hits(within, self.whole(q))):
            same = self.between == self.between[i]
            gaps[same] = np.minimum(gaps[same], self.distance(within, i))
        return gaps

    def checker(self, margins):
        data = pin.GeometryData(self.shapes)
        for i, margin in enumerate(margins):
            data.collisionRequests[i].security_margin = float(margin)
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

    def touches(self, checker, path, by_hulls=False):
        def at(q):
            hit = pin.computeCollisions(self.model, self.data, self.shapes, checker, q, True)
            if by_hulls or not (hit and self.fine):
                return hit
            near = np.flatnonzero(self.hits(checker, q))
            return any(self.distance(checker, i) < checker.collisionRequests[int(i)].security_margin for i in near)

        order = np.argsort([f"{i:012b}"[::-1] for i in range(len(path))])  # coarse to fine, to find a hit early
        return any(at(self.whole(path[i])) for i in order)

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


@contextlib.contextmanager
def shielded(name, folder, random):
    """An arm's cell, and a function that proposes points to the shield from their start."""
    path = Path(shutil.copy(URDFS / f"{name}.urdf", folder))
    (folder / "assets").symlink_to(MESHES / "robots/so_arm_description/meshes/so101")
    cell = Cell(path, folder, ARMS[name])
    joints = list(cell.model.names)[1 : cell.n + 1]
    with Probe("admit", write_profile(folder, path, joints)) as probe:
        cell.pair_up(nested := probe.ask({"Start": [0] * cell.n})["nested"] or [], random)
        print(f"\n{name}: left unchecked: {nested}; built close: {[str(pair) for pair in cell.close]}")

        def propose(boxes, points):
            trajectory = {"JointNames": joints, "Points": points}
            return probe.ask({"Start": points[0]["Positions"], "Boxes": boxes, "Trajectory": trajectory})

        yield cell, propose


@pytest.mark.parametrize("name", ARMS)
def test_admissions(name, tmp_path):
    random, tally, faults = np.random.default_rng(list(name.encode())), collections.Counter(), []
    with shielded(name, tmp_path, random) as (cell, propose):
        low, high = cell.low[: cell.n], cell.high[: cell.n]
        while tally["proposed"] < CASES:
            cell.rest = random.uniform(cell.low, cell.high)
            boxes, points = cell.scatter(random, REACH.get(name, 0.9)), wander(random, cell)
            far = tally["proposed"] % 2
            if cell.touches(cell.roomy if far else cell.tight, [points[0]["Positions"]], by_hulls=far):
                continue
            reply, q = propose(boxes, points), sample(points)[0]
            inside = min((q - low).min(), (high - q).min()) > LIMIT_MARGIN + SPARE
            spare = inside and not cell.touches(cell.roomy, q, by_hulls=True)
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
            faults += [(tally["proposed"], kind, reply["reason"]) for kind in broken if broken[kind]]
    print(f"{name}: {dict(tally)}, {len(faults)} violations")
    assert faults == []
    assert tally["spare"] > CASES / 10
    assert tally["both"] >= 0.98 * tally["spare"]


def too_close(random, cell):
    """A posture in which some pair has only a part of its margin, or None."""
    edge = cell.checker(cell.margins * random.uniform(0.3, 0.95))
    clear, near = random.uniform(cell.low[: cell.n] + 0.3, cell.high[: cell.n] - 0.3, (2, cell.n))
    if not cell.touches(edge, [near], by_hulls=True) or cell.touches(edge, [clear], by_hulls=True):
        return None
    for _ in range(12):
        middle = (clear + near) / 2
        clear, near = (clear, middle) if cell.touches(edge, [middle], by_hulls=True) else (middle, near)
    return clear if cell.touches(cell.tight, [clear]) else None


@pytest.mark.parametrize("name", ARMS)
def test_retreats(name, tmp_path):
    """From within a margin, no admitted move brings a link nearer, and most that bring none nearer are admitted."""
    random, tally, faults = np.random.default_rng([1, *name.encode()]), collections.Counter(), []
    with shielded(name, tmp_path, random) as (cell, propose):
        nearby = cell.checker(beyond := np.minimum(cell.room, cell.margins + 0.005))
        while tally["proposed"] < max(CASES / 10, 40):
            cell.rest = random.uniform(cell.low, cell.high)
            boxes = cell.scatter(random, REACH.get(name, 0.9))
            if (start := too_close(random, cell)) is None:
                continue
            gaps, step = cell.gaps(start, nearby), random.uniform(-0.2, 0.2, cell.n)
            kept, receding = (cell.checker(np.minimum(gaps, most) - ROUNDING) for most in [cell.margins, beyond])
            for end in [start + step, start - step]:
                points = [
                    {"Positions": q.tolist(), "Velocities": [0] * cell.n, "TimeFromStart": {"Sec": time, "Nanosec": 0}}
                    for time, q in enumerate([start, end])
                ]
                reply, q = propose(boxes, points), sample(points)[0][::4]
                admitted, recedes = bool(reply["sent"]), not cell.touches(receding, q)
                tally.update(proposed=1, recedes=int(recedes), admitted=int(admitted), both=int(recedes and admitted))
                if admitted and not recedes and cell.touches(kept, q):
                    dips = np.max([np.minimum(gaps, cell.margins) - cell.gaps(posture, kept) for posture in q], axis=0)
                    i = dips.argmax()
                    faults.append(f"{tally['proposed']}: {cell.between[i]} lose {dips[i]:.6f} of {gaps[i]:.6f} m")
    print(f"{name} retreats: {dict(tally)}, {len(faults)} violations")
    assert faults == []
    assert tally["both"] >= 0.75 * tally["recedes"] > 0
