"""The best of several runs, in CPU time unless the work is spread over cores."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .line import require

RUNS = 5
Array = NDArray[np.float64]
Scenario = dict[str, Any]


@dataclass
class Cost:
    cpu_s: float
    wall_s: float


def best_s(work: Callable[[], object], runs: int = RUNS) -> float:
    """Return the shortest CPU time of several calls."""

    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(runs))


def cost(*argv: str, runs: int = RUNS) -> Cost:
    """Return the shortest times of several runs of a program and its children. Its output is left in printed.txt."""
    costs = []
    for _ in range(runs):
        with open("printed.txt", "w") as printed, open("log.txt", "w") as log:
            start = time.perf_counter()
            process = subprocess.Popen(argv, stdout=printed, stderr=log)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = status
        costs.append(Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start))
        require(status == 0, f"{' '.join(argv)} failed:\n{Path('log.txt').read_text()}")
    return Cost(min(run.cpu_s for run in costs), min(run.wall_s for run in costs))


def command(scenario: Scenario | str, duration_s: float, verb: str = "run") -> list[str]:
    """Return the command that runs a scenario. One that is not a shipped name is written to scenario.yaml."""
    if not isinstance(scenario, str):
        Path("scenario.yaml").write_text(json.dumps(scenario))
    name = scenario if isinstance(scenario, str) else "scenario.yaml"
    return ["lodestone", verb, name, f"--set=duration_s={duration_s}", "--out=run", "--force", "--no-report"]


def flight(scenario: Scenario | str, duration_s: float, *flags: str, verb: str = "run", runs: int = RUNS) -> Cost:
    """Return the cost of simulating a scenario for `duration_s`, less that of starting the program."""
    start, total = (
        cost(*command(scenario, simulated_s, verb), *flags, runs=runs) for simulated_s in (1e-9, duration_s)
    )
    return Cost(total.cpu_s - start.cpu_s, total.wall_s - start.wall_s)


def summary() -> Any:
    """Return the summary of the last run."""
    return json.loads(Path("run/summary.json").read_text())


def kernel(name: str, setting: float, numbers: Array, repeats: int) -> tuple[float, Array]:
    """Return the time of one pass of `benches/kernels.rs` over the numbers, and its results."""
    np.savetxt("numbers.txt", numbers.ravel())
    argv = [os.environ["LODESTONE_KERNELS"], name, str(setting), "numbers.txt"]
    start, total = (cost(*argv, str(passes)).cpu_s for passes in (1, repeats + 1))
    return (total - start) / repeats, np.loadtxt("printed.txt")
