"""The studies of the SCARA paper, on the `scara_cubes` scenario. Each prints a CSV table. It needs no ROS."""

import argparse
import csv
import itertools
import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

Row = dict[str, str]
Settings = dict[str, object]


class Pose(NamedTuple):
    """A body's position in the world, and its orientation as a quaternion (x, y, z, w)."""

    position_m: list[float]
    orientation: list[float]


JOINTS = "bodies.scara.joints"
FIRST_PADS: Settings = {f"{JOINTS}.*_pad": {"stiffness": 0.0573, "damping": 0.013}}
# Damping depth in metres, the pivot's stiffness and damping, and the pads' springs if they are not the final ones.
RUNS: list[tuple[float, float, float, Settings]] = [
    (1e-4, 0.286, 0.013, FIRST_PADS),
    (1e-5, 0.286, 0.013, FIRST_PADS),
    (1e-5, 0.573, 0.013, FIRST_PADS),
    (1e-6, 0.573, 0.0573, FIRST_PADS),
    (1e-7, 0.859, 0.0573, {}),
]
# Times in the scenario's script, for each cube.
CARRYING_S = [(5.4, 7.4), (17.4, 19.4)]
LIFTED_S = 5.4
LIFTED_Z_M = 0.101


def lodestone(*arguments: object) -> str:
    """Run the `lodestone` program and return what it printed. If it fails, exit with its message."""
    completed = subprocess.run(["lodestone", *map(str, arguments)], capture_output=True, text=True, check=False)
    if completed.returncode != 0:
        sys.exit(completed.stderr)
    return completed.stdout


def run(out: str, settings: Settings, *flags: str) -> dict[str, Pose]:
    """Run the scenario with these settings into the folder `out`, and return each body's last pose."""
    sets = [f"--set={path}={json.dumps(value)}" for path, value in (settings | {"expect": []}).items()]
    lodestone("run", "scara_cubes", "--out", out, "--no-report", *flags, *sets)
    bodies = json.loads(Path(out, "summary.json").read_text())["bodies"]
    return {body["name"]: Pose(body["position_m"], body["orientation"]) for body in bodies}


def askew_deg(orientation: list[float]) -> float:
    """Return how far a cube is turned from square about the vertical. A cube looks the same every 90°."""
    return abs(math.remainder(math.degrees(2 * math.atan2(orientation[2], orientation[3])), 90))


def cycle(name: str, settings: Settings) -> Row:
    """Move both cubes, and measure how steadily they are carried."""
    with tempfile.TemporaryDirectory() as out:
        # The study is about peak forces, so every impact is resolved.
        bodies = run(out, settings | {"contact.integrator": "precise"})

        def while_carrying(topic: str, column: str) -> list[list[float]]:
            """Return a column of a topic over the time for which each cube is carried."""
            rows = list(csv.DictReader(lodestone("export", out, "--topic", topic).splitlines()))
            return [[float(row[column]) for row in rows if start <= float(row["t"]) < end] for start, end in CARRYING_S]

        grips = while_carrying("scara/contact/sensors/left_pad", "wrench.force.x")
        swings = while_carrying("scara/joint_states", "position.4")
        contacts = json.loads(Path(out, "summary.json").read_text())["contacts"]
        peak_n = max(contact["peak_force_n"] for contact in contacts)
    return {
        "run": name,
        "clamp_n": " ".join(f"{-grip[-1]:.2f}" for grip in grips),
        "ripple_n": f"{max(max(grip) - min(grip) for grip in grips):.3f}",
        "swing_deg": f"{math.degrees(max(abs(angle) for swing in swings for angle in swing)):.2f}",
        "peak_contact_n": f"{peak_n:.1f}",
        "askew_deg": " ".join(f"{askew_deg(bodies[cube].orientation):.2f}" for cube in ("first", "second")),
    }


def tuning_run(number: int) -> Row:
    """Measure one of the tunings in RUNS, counted from 1."""
    depth_m, stiffness, damping, pads = RUNS[number - 1]
    pivot = {"stiffness": stiffness, "damping": damping}
    return cycle(str(number), {"materials.gripper.damping_depth_m": depth_m, f"{JOINTS}.pivot": pivot} | pads)


def hinge_run(kind: str) -> Row:
    """Measure the gripper with its pads "sprung" or "fixed"."""
    fixed: Settings = {f"{JOINTS}.*_pad": {"type": "fixed", "stiffness": None, "damping": None}}
    return cycle(kind, fixed if kind == "fixed" else {})


def pick(offset: tuple[float, float, float]) -> Row:
    """Try to pick a cube that is offset by (x in mm, y in mm, turn in degrees).

    A cube is picked if it hangs level and square between the pads at the height of the lift.
    """
    x_mm, y_mm, turn_deg = offset
    half_turn = math.radians(turn_deg) / 2
    settings: Settings = {
        "duration_s": LIFTED_S,
        "bodies.second": None,
        "bodies.first.position_m": [0.25 + x_mm / 1e3, -0.12 + y_mm / 1e3, 0.025],
        "bodies.first.orientation": [0, 0, math.sin(half_turn), math.cos(half_turn)],
    }
    with tempfile.TemporaryDirectory() as out:
        position, orientation = run(out, settings, "--no-record")["first"]
    tilt_deg = math.degrees(2 * math.asin(min(1, math.hypot(*orientation[:2]))))
    is_picked = abs(position[2] - LIFTED_Z_M) < 0.005 and max(tilt_deg, askew_deg(orientation)) < 10
    return {
        "x_mm": f"{x_mm:g}",
        "y_mm": f"{y_mm:g}",
        "turn_deg": f"{turn_deg:g}",
        "picked": "yes" if is_picked else "no",
        "z_mm": f"{1e3 * position[2]:.1f}",
        "tilt_deg": f"{tilt_deg:.1f}",
        "askew_deg": f"{askew_deg(orientation):.1f}",
    }


def print_table(rows: Iterable[Row]) -> None:
    """Print the rows as CSV, each as soon as it is ready."""
    for index, row in enumerate(rows):
        if index == 0:
            print(",".join(row.keys()))
        print(",".join(row.values()), flush=True)


def numbers(text: str) -> list[float]:
    """Parse numbers that are separated by commas."""
    return [float(part) for part in text.split(",")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["springs", "hinges", "map"])
    parser.add_argument("--x", type=numbers, default="0,10,15,20,25", help="offsets along the jaws' travel, in mm")
    parser.add_argument("--y", type=numbers, default="-15,-10,-5,0,5,10,15", help="offsets across it, in mm")
    parser.add_argument("--turn", type=numbers, default="0,15,30,40", help="in degrees")
    args = parser.parse_args()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        if args.study == "springs":
            print_table(pool.map(tuning_run, range(1, len(RUNS) + 1)))
        elif args.study == "hinges":
            print_table(pool.map(hinge_run, ["sprung", "fixed"]))
        else:
            print_table(pool.map(pick, itertools.product(args.x, args.y, args.turn)))


if __name__ == "__main__":
    main()
