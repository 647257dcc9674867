"""Long runs with goals and resets. Each process's memory must stay flat, and every goal that ends must succeed."""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import lodestone
import rclpy
from lodestone.ros import shut_down
from side_by_side.footprint import megabytes, process_tree
from side_by_side.real_time import RINGS
from simulation_interfaces.srv import GetEntityState, ResetSimulation

GOAL_PERIOD_S = 60
# From the second quarter of a run to its last. A summary keeps the end of each goal, which takes about 0.3 kB.
MAX_GROWTH_MB = 3
Samples = dict[str, list[float]]


def write_scenario(duration_s: float, name: str) -> str:
    """Write a scenario of two RINGS vehicles on their filters, with coils on. One flies to and fro."""
    goals = range(int(duration_s / GOAL_PERIOD_S))
    script = [
        {"at_s": 1 + index * GOAL_PERIOD_S, "teleop": f'-ns honey -move -pos "0 {0.5 - index % 2 / 2} 5"'}
        for index in goals
    ]
    Path(name).write_text(json.dumps(RINGS | {"duration_s": duration_s, "script": script}))
    return name


def sample(process: int, samples: Samples) -> None:
    """Add the resident megabytes of a process and its descendants to `samples`.

    Mapped files are left out, because DDS touches them bit by bit.
    """
    with suppress(OSError):
        for pid in process_tree(process):
            name = Path(Path(f"/proc/{pid}/cmdline").read_text().split("\0")[0] or "?").name
            # One that has ended has none.
            if resident := megabytes(pid, "status", "RssAnon"):
                samples.setdefault(f"{name} {pid}", []).append(resident)


def run_and_sample(argv: list[str], meanwhile: Callable[[], None] = lambda: None) -> Samples:
    """Run a command to its end, sampling its memory and calling `meanwhile` five times a second."""
    samples: Samples = {}
    with subprocess.Popen([*argv, "--no-report"], stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                sample(process.pid, samples)
                meanwhile()
                time.sleep(0.2)
        finally:
            process.send_signal(signal.SIGINT)
    if process.returncode != 0:
        sys.exit(f"{' '.join(argv)} failed")
    return samples


def in_one_process(hours: float) -> Samples:
    samples = run_and_sample(
        ["lodestone", "run", write_scenario(hours * 3600, "day.yaml"), "--record-rate=1", "--out=day"]
    )
    subprocess.run(["lodestone", "info", "day"], check=True, stdout=subprocess.DEVNULL)
    return samples


def with_resets(hours: float) -> Samples:
    """Sample a simulation that is reset every ten minutes. Only the Python module can reset one without ROS."""
    simulation = lodestone.Simulation(write_scenario(600, "episode.yaml"))
    samples: Samples = {}
    for seed in range(round(hours * 6)):
        simulation.reset(seed=seed)
        simulation.step(ticks=37_500)
        if simulation.summary()["status"] != "done":
            sys.exit(f"with seed {seed}: {simulation.summary()['failures']}")
        sample(os.getpid(), samples)
    return samples


def on_ros(minutes: float) -> Samples:
    """Sample a ROS graph through six runs, of which a reset ends each but the last."""
    rclpy.init()
    node = rclpy.create_node("soak")
    run_s = minutes * 10
    resets: list[object] = []
    state = node.create_client(GetEntityState, "/get_entity_state")
    reset = node.create_client(ResetSimulation, "/reset_simulation")

    def call(client: Any, request: Any) -> Any:
        future = client.call_async(request)
        rclpy.spin_until_future_complete(node, future, timeout_sec=30)
        return future.result()

    def reset_when_due() -> None:
        if len(resets) < 5 and state.service_is_ready():
            answer = call(state, GetEntityState.Request(entity="honey"))
            if answer and answer.state.header.stamp.sec >= run_s:
                resets.append(call(reset, ResetSimulation.Request()))

    scenario = write_scenario(run_s + GOAL_PERIOD_S, "graph.yaml")
    samples = run_and_sample(["lodestone", "up", scenario, "--speed=max", "--out=graph"], reset_when_due)
    shut_down(node, status=1)
    if len(resets) < 5:
        sys.exit("the graph was not reset")
    subprocess.run(["lodestone", "rerun", "graph/reset-5"], check=True, stdout=subprocess.DEVNULL)
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    parser.add_argument("--hours", type=float, default=24, help="simulated, in one process [24]")
    parser.add_argument("--minutes", type=float, default=30, help="simulated, on ROS [30]")
    args = parser.parse_args()
    growths = []
    print("| Run | Process | MB in its second quarter | In its last |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for title, soak, length in [
            (f"{args.hours:g} h, recorded at 1 Hz", in_one_process, args.hours),
            (f"{args.hours:g} h, reset every 10 min", with_resets, args.hours),
            (f"{args.minutes:g} min on ROS, reset 5 times", on_ros, args.minutes),
        ]:
            for name, sizes_mb in soak(length).items():
                # The last is taken as it writes its summary.
                if quarter := (len(sizes_mb) - 1) // 4:
                    early = max(sizes_mb[quarter : 2 * quarter])
                    late = max(sizes_mb[-quarter - 1 : -1])
                    print(f"| {title} | `{name.split()[0]}` | {early:.1f} | {late:.1f} |", flush=True)
                    growths.append(late - early)
    if max(growths) > MAX_GROWTH_MB:
        sys.exit(f"a process grew by {max(growths):.1f} MB")


main()
