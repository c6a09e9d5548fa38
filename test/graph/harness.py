"""A private ROS 2 graph for one test: processes, topics and services, driven from rclpy.

Wait for what must happen, with a generous timeout, and never sleep for it: the machine may be loaded.
"""

import contextlib
import fcntl
import os
import random
import signal
import subprocess
import threading
import time
from pathlib import Path

import rclpy
import yaml
from rclpy.exceptions import InvalidHandle
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_srvs.srv import Trigger

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("MOTION_SHIELD_BIN", ROOT / "bin"))
TIMEOUT = 20.0  # s

RELIABLE = QoSProfile(depth=100)
BEST_EFFORT = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def until(condition, what, timeout=TIMEOUT):
    """Returns condition() once it is true. `what` is text, or a function giving it, for the failure."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s for {what() if callable(what) else what}")
        time.sleep(0.005)
    return result


class Process:
    """A program in the graph, with its output kept in a file."""

    def __init__(self, command, env, log):
        self.command, self.log = [str(part) for part in command], log
        with log.open("w") as out:
            self.popen = subprocess.Popen(self.command, env=env, stdout=out, stderr=out, stdin=subprocess.DEVNULL)

    def output(self):
        return self.log.read_text(errors="replace")

    def await_output(self, text):
        until(lambda: text in self.output(), f"{text!r} from {self.command[0]}")

    def send(self, number):
        self.popen.send_signal(number)

    def wait(self):
        """Returns the exit status."""
        return self.popen.wait(TIMEOUT)

    def stop(self, number=signal.SIGINT):
        self.send(number)
        return self.wait()


class Inbox:
    """Everything heard on a topic, and when (monotonic)."""

    def __init__(self, topic, convert):
        self.topic, self.convert, self.heard = topic, convert, []

    def add(self, message):
        self.heard.append((time.monotonic(), self.convert(message)))

    def since(self, moment=0.0):
        return [message for at, message in self.heard[:] if at >= moment]

    def next(self, matches=lambda _: True, since=None, timeout=TIMEOUT):
        """Returns the first matching message heard from now, or from `since`."""
        since = time.monotonic() if since is None else since
        return until(
            lambda: [message for message in self.since(since) if matches(message)],
            lambda: f"a match on {self.topic}; the last heard were {self.since()[-3:]}",
            timeout,
        )[0]

    def take(self, count):
        """Returns the next `count` messages."""
        since = time.monotonic()
        until(lambda: len(self.since(since)) >= count, f"{count} messages on {self.topic}")
        return self.since(since)[:count]


class Stream:
    """Publishes what `make` returns, at a rate. It is silent while paused, or while `make` returns None."""

    def __init__(self, publisher, make, rate):
        self.publisher, self.make, self.rate, self.paused, self.sent = publisher, make, rate, False, 0
        self.ended = threading.Event()
        self.thread = threading.Thread(target=self.run, daemon=True)
        self.thread.start()

    def run(self):
        while not self.ended.wait(1 / self.rate):
            if not self.paused and (message := self.make()) is not None:
                self.publisher.publish(message)
                self.sent += 1

    def end(self):
        self.ended.set()
        self.thread.join()


@contextlib.contextmanager
def free_domain():
    """Holds a DDS domain that no other test is using, and that is not the user's own."""
    domains = [domain for domain in range(60, 100) if str(domain) != os.environ["MOTION_SHIELD_USER_DOMAIN"]]
    for domain in random.sample(domains, len(domains)):
        with open(f"/dev/shm/motion_shield_domain_{os.getuid()}_{domain}", "w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            yield domain
            return
    raise RuntimeError("every test domain is in use")


def merged(base, changes):
    """Mappings merge key by key, None removes a key, and anything else replaces."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    both = base | {key: merged(base.get(key), value) for key, value in changes.items()}
    return {key: value for key, value in both.items() if value is not None}


class Graph(contextlib.ExitStack):
    """Owns the test's node, named /peer, and every process that the test starts."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.ros_home, self.files = folder, folder / "ros_home", 0
        domain = self.enter_context(free_domain())
        self.env = os.environ | {"ROS_DOMAIN_ID": str(domain), "ROS_HOME": str(self.ros_home)}
        self.context = rclpy.Context()
        os.environ.setdefault("ROS_LOG_DIR", str(folder))
        rclpy.init(args=[], context=self.context, domain_id=domain)
        self.callback(self.context.shutdown)
        self.node = self.new_node("peer")
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.ended = threading.Event()
        spinner = threading.Thread(target=self.spin, daemon=True)
        spinner.start()
        self.callback(spinner.join)
        self.callback(self.ended.set)

    def spin(self):
        while not self.ended.is_set():
            with contextlib.suppress(InvalidHandle):  # the test has just destroyed a publisher
                self.executor.spin_once(timeout_sec=0.05)

    def new_node(self, name, namespace=""):
        """A further node, for publishing under another name."""
        node = rclpy.create_node(
            name, namespace=namespace, context=self.context, enable_rosout=False, start_parameter_services=False
        )
        self.callback(node.destroy_node)
        return node

    def new_path(self, name):
        self.files += 1
        return self.folder / f"{self.files}_{name}"

    def profile(self, stock="turtlebot3_burger", **changes):
        """Writes a stock profile with some sections changed, and returns its path."""
        path = self.new_path("profile.yaml")
        settings = yaml.safe_load((ROOT / "config" / f"{stock}.yaml").read_text())
        path.write_text(yaml.safe_dump(merged(settings, changes)))
        return path

    def start(self, *command, env=None):
        """Starts a program, which is killed when the test ends."""
        process = Process(command, self.env | (env or {}), self.new_path(f"{Path(command[0]).name}.log"))
        self.callback(lambda: print(f"--- {' '.join(process.command)}\n{process.output()}"))
        self.callback(process.stop, signal.SIGKILL)
        return process

    def start_node(self, program, config, *ros_args, namespace="", flags=()):
        """Starts shield_node or shield_deadman."""
        where = ["-r", f"__ns:={namespace}"] if namespace else []
        return self.start(BIN / program, *flags, "--ros-args", "-p", f"config:={config}", *where, *ros_args)

    def publisher(self, kind, topic, qos=RELIABLE):
        return self.node.create_publisher(kind, topic, qos)

    def send(self, topic, message, qos=RELIABLE):
        """Publishes once, when someone listens. The publisher stays, and is returned."""
        publisher = self.publisher(type(message), topic, qos)
        until(publisher.get_subscription_count, f"a subscriber of {topic}")
        publisher.publish(message)
        return publisher

    def stream(self, kind, topic, make, rate, qos=RELIABLE):
        stream = Stream(self.publisher(kind, topic, qos), make, rate)
        self.callback(stream.end)
        return stream

    def listen(self, kind, topic, qos=RELIABLE, convert=lambda message: message):
        inbox = Inbox(topic, convert)
        self.node.create_subscription(kind, topic, inbox.add, qos)
        return inbox

    def call(self, service, kind=Trigger, **fields):
        """Asks again after a while: a killed server still looks ready, and what is sent before discovery is lost."""
        client, replies = self.node.create_client(kind, service), []
        until(client.service_is_ready, f"the service {service}")
        for _ in range(int(TIMEOUT / 2)):
            replies.append(client.call_async(kind.Request(**fields)))
            with contextlib.suppress(AssertionError):
                return until(lambda: [reply for reply in replies if reply.done()], "a reply", timeout=2)[0].result()
        raise AssertionError(f"{service} did not reply")

    def now(self):
        return self.node.get_clock().now().to_msg()
