"""Memory, the time to start, and what a graph takes at the speed of the clock."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from . import real_time
from .line import Line, rounded
from .timing import command, cost

WATCHED_S = 8


def megabytes(process: int, file: str, key: str) -> float:
    """Return the size that a key has in one of a process's files in /proc, or 0 if it has no such key."""
    return sum(
        int(kibibytes) * 1024e-6
        for kibibytes in re.findall(rf"^{key}:\s*(\d+)", Path(f"/proc/{process}/{file}").read_text(), re.M)
    )


def peak_megabytes(argv: list[str]) -> float:
    """Run a command and return its peak resident memory.

    It is polled, because the kernel's own account of a child would begin at the size of this process.
    """
    process = subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0.0
    while process.poll() is None:
        time.sleep(0.005)
        with suppress(OSError):
            peak = megabytes(process.pid, "status", "VmHWM") or peak
    return peak


def process_tree(process: int) -> list[int]:
    """Return the ids of a process and of all its descendants."""
    processes = [process]
    for task in Path(f"/proc/{process}/task").iterdir():
        for child in (task / "children").read_text().split():
            processes += process_tree(int(child))
    return processes


def cpu_s(processes: list[int]) -> float:
    """Return the user and system time that these processes have used so far."""
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in processes)
    return sum(int(stat[11]) + int(stat[12]) for stat in fields) / os.sysconf("SC_CLK_TCK")


def lines() -> Iterator[Line]:
    short, long = (peak_megabytes(command(real_time.RINGS, duration_s)) for duration_s in (200, 2000))
    yield Line("Memory of `run`, recorded for 2,000 s", "", f"200 s: {rounded(short)} MB", long, " MB")
    start_s = cost(*command(real_time.RINGS, 1e-9), runs=10).wall_s
    yield Line("`run` from its start to its end, for one tick", "", "", start_s * 1e3, " ms")

    argv = [*command("in_home_rings", 60, "up"), "--speed=1", "--set=expect=[]"]
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as graph:
        try:
            time.sleep(5)
            processes = process_tree(graph.pid)
            before_s = cpu_s(processes)
            time.sleep(WATCHED_S)
            share = (cpu_s(processes) - before_s) / WATCHED_S
            shared, resident = (sum(megabytes(pid, "smaps_rollup", key) for pid in processes) for key in ("Pss", "Rss"))
        finally:
            graph.send_signal(signal.SIGINT)
    work = f"The demo's {len(processes)} processes at `--speed 1`"
    yield Line(work, "", "one core", 100 * share, "%")
    yield Line("Their memory, shared pages counted once", "", f"counted in each: {rounded(resident)} MB", shared, " MB")
