"""A ROS graph of a test's own, and the processes on it."""

import contextlib
import fcntl
import itertools
import json
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "install/lib/lodestone"
CLIENTS = ROOT / "tests/clients"
# Above 101 a domain's ports fall among those that Linux hands out at random.
DOMAINS = itertools.cycle(range(30, 101))
# How much of each process's output a failed test shows.
LOG_LINES = 20

TWO_ROBOTS = """
materials: {pad: {stiffness: 1.0e5}}
bodies:
  honey: {model: astrobee_rings, position_m: [0, 0, 5]}
  bumble: {model: astrobee_rings, position_m: [5, 0, 5]}
"""
# All but dynamics, for those two.
OTHER_NODES = [
    *([PROGRAMS / name] for name in ("emff", "contact", "formation", "recorder")),
    *([PROGRAMS / "mobility", "--ros-args", "-r", f"__ns:=/{robot}"] for robot in ("honey", "bumble")),
]


# Markup that would run, or end its element, if it were not kept as text.
HOSTILE = '</script><img src=x onerror=alert(1)><!-- & "quoted"'


def wait_until(condition, description, timeout=40):
    """Poll `condition` until it gives a true value, and return that. `description` may be a text or a function."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, (
            f"timed out waiting for {description() if callable(description) else description}"
        )
        time.sleep(0.02)
    return result


class Process:
    """A command that leads a session of its own, as in a terminal, so that all it starts can be found."""

    def __init__(self, argv, graph, number, **options):
        self.log = graph.folder / f"process-{number}.log"
        with self.log.open("w") as log:
            self.popen = subprocess.Popen(
                argv,
                cwd=graph.folder,
                env=graph.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )

    def output(self):
        return self.log.read_text()

    def wait_for(self, text, times=1):
        wait_until(lambda: self.output().count(text) >= times, lambda: f"{text!r} in:\n{self.output()}")

    def wait(self):
        wait_until(lambda: self.popen.poll() is not None, lambda: f"the end of:\n{self.output()}", timeout=120)
        return self.popen.returncode

    def answer(self):
        """Wait for the end of a client, and return the JSON that it printed last."""
        assert self.wait() == 0, self.output()
        return json.loads(self.output().splitlines()[-1])

    def members(self):
        """The command line of each live process in this session, by id."""
        found = {}
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.getsid(int(entry.name)) == self.popen.pid and (argv := (entry / "cmdline").read_text()):
                    found[int(entry.name)] = argv.split("\0")[:-1]
        return found

    def member(self, program):
        """Return the id and the command line of the process in this session that runs `program`."""
        return next((pid, argv) for pid, argv in self.members().items() if Path(argv[0]).name == program)

    def await_member(self, program):
        """Wait until `program` runs in this session, and return its process id."""
        return wait_until(
            lambda: [pid for pid, argv in self.members().items() if Path(argv[0]).name == program], program
        )[0]

    def press_ctrl_c(self):
        os.killpg(self.popen.pid, signal.SIGINT)
        return self.wait()


class Graph(contextlib.ExitStack):
    """A ROS domain and a working folder for one test. On exit it ends the processes that it started."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.processes = []
        self.env = os.environ | {
            "ROS_DOMAIN_ID": str(self._claim_domain()),
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
            "ROS_STATIC_PEERS": "",
            "ROS_HOME": str(folder / "ros"),
        }
        if self.env.get("ROS_DISTRO") == "humble":
            self.env["ROS_LOCALHOST_ONLY"] = "1"
        self.callback(self._end_processes)

    def _claim_domain(self):
        """Return a free ROS domain. Its lock file keeps two test runs on one machine apart."""
        for domain in DOMAINS:
            path = Path(tempfile.gettempdir(), f"lodestone-domain-{os.getuid()}-{domain}")
            lock = self.enter_context(path.open("w"))
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return domain

    def _end_processes(self):
        # Politely first, so that DDS removes its shared memory.
        for signal_number in (signal.SIGCONT, signal.SIGINT, signal.SIGKILL):
            for pid in [pid for process in self.processes for pid in process.members()]:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal_number)
            deadline = time.monotonic() + (5 if signal_number == signal.SIGINT else 0)
            while any(process.members() for process in self.processes) and time.monotonic() < deadline:
                time.sleep(0.05)
        for process in self.processes:
            process.popen.wait()

    def start(self, *argv, **options):
        # A shell may have started the tests with SIGINT ignored, which children would inherit.
        argv = ["env", "--default-signal=INT", *map(str, argv)]
        self.processes.append(Process(argv, self, len(self.processes), **options))
        return self.processes[-1]

    def run(self, *argv, code=0):
        """Run a command to its end, check its exit status, and return what it printed."""
        process = self.start(*argv)
        assert process.wait() == code, process.output()
        return process.output()

    def scenario(self, text):
        """Write a scenario file and return its name."""
        (self.folder / "scenario.yaml").write_text(text)
        return "scenario.yaml"

    def up(self, *argv):
        """Start `lodestone up`, writing to the folder `live`, and wait until it runs."""
        process = self.start("lodestone", "up", "--out", "live", *argv)
        process.wait_for("running")
        return process

    def start_client(self, *argv, **variables):
        """Start tests/clients/probe.py under ROS's own Python, with these environment variables added."""
        assignments = [f"{name}={value}" for name, value in variables.items()]
        return self.start(*assignments, shutil.which("python3"), CLIENTS / "probe.py", json.dumps(argv))

    def client(self, *argv, **variables):
        """Run a client as `start_client` does, and return its answer."""
        return self.start_client(*argv, **variables).answer()

    def logs(self):
        """Return the command line, the state and the last lines of output of each process that was started."""
        parts = []
        for process in self.processes:
            status = process.popen.poll()
            state = "still running" if status is None else f"exit status {status}"
            parts.append(f"$ {shlex.join(process.popen.args[2:])}  # {state}")
            parts.extend(process.output().splitlines()[-LOG_LINES:])
        return "\n".join(parts)

    def export(self, run, *argv):
        completed = subprocess.run(
            ["lodestone", "export", run, *argv], cwd=self.folder, capture_output=True, check=True
        )
        return completed.stdout.decode()

    def summary(self, run="live"):
        return json.loads((self.folder / run / "summary.json").read_text())
