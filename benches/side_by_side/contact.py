"""Heaps of bodies, a drogue as a mesh, and the shipped scenarios that are rich in contact, at default settings."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .line import Line, duration
from .real_time import against_clock
from .timing import Scenario, cost, flight, summary

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
CUBE = {"shape": {"box": [0.05, 0.05, 0.05]}, "mass_kg": 0.1}
FLOOR = {"shape": {"box": [40, 40, 0.2]}, "position_m": [0, 0, -0.1], "fixed": True}
SPACING_M = 0.09
DURATION_S = 2.0


def on_floor(bodies: list[dict[str, Any]]) -> Scenario:
    named = {f"body{index}": body for index, body in enumerate(bodies)}
    return {"environment": {"gravity_m_s2": [0, 0, -9.81]}, "bodies": named | {"floor": FLOOR}}


def heaps(heap_count: int, cubes: int, columns: int) -> Scenario:
    """Return heaps of cubes in random attitudes. Each falls from a square of `columns` by `columns` stacks."""
    random = np.random.default_rng(1)
    bodies = []
    for heap in range(heap_count):
        for index in range(cubes):
            layer, place = divmod(index, columns**2)
            row, column = divmod(place, columns)
            position_m = [1.5 * heap + SPACING_M * column, SPACING_M * row, 0.05 + SPACING_M * layer]
            attitude = random.normal(size=4)
            orientation = (attitude / np.linalg.norm(attitude)).tolist()
            bodies.append(CUBE | {"position_m": position_m, "orientation": orientation})
    return on_floor(bodies)


def tray() -> Scenario:
    plate = {"shape": {"box": [0.6, 0.6, 0.02]}, "mass_kg": 2, "position_m": [0, 0, 0.011]}
    places_m = [0.07 * index for index in range(-3, 4)]
    return on_floor([plate, *(CUBE | {"position_m": [x_m, y_m, 0.047]} for x_m in places_m for y_m in places_m)])


def fall_s(scenario: Scenario, runs: int) -> float:
    return flight(scenario, DURATION_S, "--no-record", runs=runs).cpu_s


def drogue_s(choice: str) -> float:
    """Return the time of the drogue's study, with one of its two choices of shape."""
    other = "socket" if choice == "mesh" else "mesh"
    study = str(EXAMPLES / "drogue_study.yaml")
    leave_out = f"--set=variables.drogue.choices.{other}=null"
    return cost("lodestone", "sweep", study, leave_out, "--out=study", "--force", runs=2).cpu_s


def lines() -> Iterator[Line]:
    one_heap_s = fall_s(heaps(1, cubes=20, columns=2), runs=3)
    yield against_clock("A heap of 20 tumbling cubes", one_heap_s, DURATION_S)
    ten_heaps_s = fall_s(heaps(10, cubes=20, columns=2), runs=1)
    yield Line("Ten such heaps, apart", duration(ten_heaps_s), f"one: {duration(one_heap_s)}", ten_heaps_s / one_heap_s)
    yield against_clock("One heap of 200", fall_s(heaps(1, cubes=200, columns=5), runs=1), DURATION_S)
    yield against_clock("49 cubes on a free tray", fall_s(tray(), runs=3), DURATION_S)

    mesh_s = drogue_s("mesh")
    socket_s = drogue_s("socket")
    work = "100 dockings in a drogue of 5,000 triangles"
    yield Line(work, duration(mesh_s), f"`socket`: {duration(socket_s)}", mesh_s / socket_s)

    for name in ("perch", "berthing", "scara_cubes"):
        taken_s = cost("lodestone", "run", name, "--no-record", "--no-report", "--out=run", "--force", runs=2).cpu_s
        yield against_clock(f"`{name}`", taken_s, summary()["time_s"])
