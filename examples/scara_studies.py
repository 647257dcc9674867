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

Row = dict[str, str]
Settings = dict[str, object]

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


def lodestone(*words: object) -> str:
    done = subprocess.run(["lodestone", *map(str, words)], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return done.stdout


def run(out: str, settings: Settings, *flags: str) -> dict[str, tuple[list[float], list[float]]]:
    """Return each body's last position and orientation."""
    sets = [f"--set={path}={json.dumps(value)}" for path, value in (settings | {"expect": []}).items()]
    lodestone("run", "scara_cubes", "--out", out, "--no-report", *flags, *sets)
    bodies = json.loads(Path(out, "summary.json").read_text())["bodies"]
    return {body["name"]: (body["position_m"], body["orientation"]) for body in bodies}


def askew_deg(orientation: list[float]) -> float:
    """From square about the vertical. A cube looks the same every 90°."""
    return abs(math.remainder(math.degrees(2 * math.atan2(orientation[2], orientation[3])), 90))


def cycle(name: str, settings: Settings) -> Row:
    """Move both cubes, and measure how steadily they are carried."""
    with tempfile.TemporaryDirectory() as out:
        bodies = run(out, settings)

        def carried(topic: str, column: str) -> list[list[float]]:
            rows = list(csv.DictReader(lodestone("export", out, "--topic", topic).splitlines()))
            return [[float(row[column]) for row in rows if a <= float(row["t"]) < b] for a, b in CARRYING_S]

        grips = carried("scara/contact/sensors/left_pad", "wrench.force.x")
        swings = carried("scara/joint_states", "position.4")
        peak_n = max(own["peak_force_n"] for own in json.loads(Path(out, "summary.json").read_text())["contacts"])
    return {
        "run": name,
        "clamp_n": " ".join(f"{-grip[-1]:.2f}" for grip in grips),
        "ripple_n": f"{max(max(grip) - min(grip) for grip in grips):.3f}",
        "swing_deg": f"{math.degrees(max(abs(angle) for swing in swings for angle in swing)):.2f}",
        "peak_contact_n": f"{peak_n:.1f}",
        "askew_deg": " ".join(f"{askew_deg(bodies[cube][1]):.2f}" for cube in ("first", "second")),
    }


def tuning_run(number: int) -> Row:
    depth_m, stiffness, damping, pads = RUNS[number - 1]
    pivot = {"stiffness": stiffness, "damping": damping}
    return cycle(str(number), {"materials.gripper.damping_depth_m": depth_m, f"{JOINTS}.pivot": pivot} | pads)


def hinge_run(kind: str) -> Row:
    fixed: Settings = {f"{JOINTS}.*_pad": {"type": "fixed", "stiffness": None, "damping": None}}
    return cycle(kind, fixed if kind == "fixed" else {})


def pick(place: tuple[float, float, float]) -> Row:
    """A cube is picked if it hangs level and square between the pads at the height of the lift."""
    x_mm, y_mm, turn_deg = place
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
    for index, row in enumerate(rows):
        print(",".join(row) + "\n" if index == 0 else "", ",".join(row.values()), sep="", flush=True)


def numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["springs", "hinges", "map"])
    parser.add_argument("--x", type=numbers, default="0,10,15,20,25", help="offsets along the jaws' travel, in mm")
    parser.add_argument("--y", type=numbers, default="-15,-10,-5,0,5,10,15", help="offsets across it, in mm")
    parser.add_argument("--turn", type=numbers, default="0,15,30,40", help="in degrees")
    given = parser.parse_args()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        if given.study == "springs":
            print_table(pool.map(tuning_run, range(1, len(RUNS) + 1)))
        elif given.study == "hinges":
            print_table(pool.map(hinge_run, ["sprung", "fixed"]))
        else:
            print_table(pool.map(pick, itertools.product(given.x, given.y, given.turn)))


if __name__ == "__main__":
    main()
