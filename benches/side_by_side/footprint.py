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
    return sum(
        int(own) * 1024e-6 for own in re.findall(rf"^{key}:\s*(\d+)", Path(f"/proc/{process}/{file}").read_text(), re.M)
    )


def peak_megabytes(words: list[str]) -> float:
    """The kernel's own account of a child would begin at the size of this process."""
    process, peak = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), 0.0
    while process.poll() is None:
        time.sleep(0.005)
        with suppress(OSError):
            peak = megabytes(process.pid, "status", "VmHWM") or peak
    return peak


def family(process: int) -> list[int]:
    children = (
        own for task in Path(f"/proc/{process}/task").iterdir() for own in (task / "children").read_text().split()
    )
    return [process, *(own for child in children for own in family(int(child)))]


def cpu_s(processes: list[int]) -> float:
    fields = (Path(f"/proc/{own}/stat").read_text().rpartition(")")[2].split() for own in processes)
    return sum(int(own[11]) + int(own[12]) for own in fields) / os.sysconf("SC_CLK_TCK")


def lines() -> Iterator[Line]:
    short, long = (peak_megabytes(command(real_time.RINGS, own)) for own in (200, 2000))
    yield Line("Memory of `run`, recorded for 2,000 s", "", f"200 s: {rounded(short)} MB", long, 50, " MB", True)
    start_s = cost(*command(real_time.RINGS, 1e-9), runs=10).wall_s
    yield Line("`run` from its start to its end, for one tick", "", "", start_s * 1e3, 50, " ms", True)

    words = [*command("in_home_rings", 60, "up"), "--speed=1", "--set=expect=[]"]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as graph:
        try:
            time.sleep(5)
            processes = family(graph.pid)
            before_s = cpu_s(processes)
            time.sleep(WATCHED_S)
            share = (cpu_s(processes) - before_s) / WATCHED_S
            shared, resident = (sum(megabytes(own, "smaps_rollup", key) for own in processes) for key in ("Pss", "Rss"))
        finally:
            graph.send_signal(signal.SIGINT)
    work = f"The demo's {len(processes)} processes at `--speed 1`"
    yield Line(work, "", "one core", 100 * share, 15, "%", True)
    yield Line(
        "Their memory, shared pages counted once",
        "",
        f"counted in each: {rounded(resident)} MB",
        shared,
        300,
        " MB",
        True,
    )
