"""Work that has no peer, against the clock."""

import csv
import itertools
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .line import Line, duration, require
from .timing import Scenario, cost, flight, summary

ROBOT = {"model": "astrobee_rings", "navigation": "filter", "coil_current_a": [5]}
RINGS: Scenario = {
    "bodies": {"honey": ROBOT | {"position_m": [0, 0, 5]}, "bumble": ROBOT | {"position_m": [1.5, 0, 5]}},
    "script": [{"at_s": 1, "teleop": '-ns honey -move -pos "0 0.5 5"'}],
}


def lattice(*counts: int) -> Scenario:
    """Return a scenario of randomly turned satellites on a grid, with this many along each axis."""
    rng = np.random.default_rng(1)
    places = itertools.product(*map(range, counts))
    satellite = {"model": "emff_sat", "coil_current_a": [10, 10, 10]}
    poses = (
        {"position_m": [3 * cell for cell in place], "orientation": rng.normal(size=4).tolist()} for place in places
    )
    return {"emff": {"tolerance": 1e-6}, "bodies": {f"s{index}": satellite | pose for index, pose in enumerate(poses)}}


def against_clock(work: str, taken_s: float, simulated_s: float) -> Line:
    """Return a row that says how many times faster than real time the work ran."""
    return Line(work, duration(taken_s), f"real time: {duration(simulated_s)}", simulated_s / taken_s)


def check_arrival() -> None:
    require(math.dist(summary()["bodies"][0]["position_m"], [0, 0.5, 5]) < 0.05, "the robot is not at its goal")


def rings() -> Iterator[Line]:
    for mode, flags in [("unrecorded", ["--no-record"]), ("recorded", [])]:
        taken_s = flight(RINGS, 600, *flags).cpu_s
        check_arrival()
        yield against_clock(f"Two RINGS vehicles with fans, filter and exact coils, {mode}", taken_s, 600)


def ros() -> Iterator[Line]:
    taken_s = flight(RINGS, 200, "--speed=max", verb="up", runs=2).wall_s
    check_arrival()
    cost("lodestone", "rerun", "run", "--out=again", "--force", runs=1)
    yield against_clock("The same as ROS 2 nodes, recorded; wall time", taken_s, 200)


def swarm() -> Iterator[Line]:
    for counts, simulated_s in [((5, 5, 4), 10), ((10, 10, 10), 0.48)]:
        taken_s = flight(lattice(*counts), simulated_s, "--no-record", runs=3).wall_s
        velocities = np.array([body["velocity_m_s"] for body in summary()["bodies"]])
        require(abs(velocities.sum(0)).max() < 1e-9 * abs(velocities).max(), "the swarm does not keep its momentum")
        yield against_clock(f"{len(velocities):,} three-coil vehicles at 1e-6; wall time", taken_s, simulated_s)


def capture() -> Iterator[Line]:
    taken_s = cost("lodestone", "sweep", "soft_capture", "--set=every=5", "--out=study", "--force", runs=1).cpu_s
    with open("study/cases.csv", newline="") as table:
        simulated_s = sum(float(case["time_s"]) for case in csv.DictReader(table))
    yield against_clock("A fifth of the soft capture study, per core", taken_s, simulated_s)


def sweep() -> Iterator[Line]:
    argv = ["lodestone", "sweep", "iss_dock", "--set=draws=60", "--force"]
    one_s, two_s = (cost(*argv, f"--threads={threads}", f"--out=on{threads}", runs=2).wall_s for threads in (1, 2))
    require(Path("on1/cases.csv").read_bytes() == Path("on2/cases.csv").read_bytes(), "the sweeps differ")
    yield Line("A sweep on two cores; wall time", duration(two_s), f"one core: {duration(one_s)}", one_s / two_s)
