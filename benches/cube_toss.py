"""Tunes Lodestone and MuJoCo on 50 measured tosses of a cube, and prints their errors on the other tosses.

The tosses are those of Samuel Pfrommer, Mathew Halm and Michael Posa, "ContactNets", CoRL 2020. docs/validation.md
gives the method, and the format of the table.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import lodestone
import mujoco
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares, minimize
from scipy.spatial.transform import Rotation
from scipy.stats import qmc

Array = NDArray[np.float64]
Values = dict[str, float]

FRAME_S = 1 / 148
WIDTH_M = 0.1048
MASS_KG = 0.37
INERTIA_KG_M2 = 8.1e-4
GRAVITY_M_S2 = 9.81
# In the data the cube falls at 9.61 m/s², and its height at rest is short by the same 2%.
LENGTH_SCALE = GRAVITY_M_S2 / 9.61
TRAINING_COUNT = 50

# The columns of a pose, by their names in Lodestone.
POSE = ("x", "y", "z", "qw", "qx", "qy", "qz")
# The columns that a fit matches.
MATCHED = POSE[:2]
# A fit's first trials lie within this factor of each parameter's start.
SPREAD = 3.0
# The number of sets of values that the Nelder-Mead search tries.
REFINING_TRIALS = 100
MUJOCO_STEPS_PER_FRAME = 10


@dataclass(frozen=True)
class Toss:
    """One measured toss, corrected for the data's scale and lag."""

    # A row for each frame, with the columns of POSE.
    poses: Array
    start_velocity_world_m_s: Array
    start_rate_body_rad_s: Array


@dataclass(frozen=True)
class Parameter:
    """A positive value to tune, with the keys that it has in a fit file."""

    start: float
    min: float
    max: float


# Gives the simulated pose at each frame of a toss.
Simulator = Callable[[Toss], Array]
# Makes a simulator from the values of its parameters.
Engine = Callable[[Values], Simulator]

# The authors' parameter file has a friction of 0.18 and a restitution of 0.125.
FRICTION = Parameter(0.18, 0.1, 0.3)
LODESTONE_MATERIAL = {"law": "restitution", "exponent": 1, "slip_speed_m_s": 1e-3}
LODESTONE_PARAMETERS = {
    "friction": FRICTION,
    "stiffness": Parameter(3e4, 1e3, 1e6),
    "restitution": Parameter(0.125, 0.01, 0.9),
    "restitution_speed_m_s": Parameter(0.03, 1e-3, 1),
}
# The stiffness and damping are those of `solref`, and the width is that of `solimp`.
MUJOCO_PARAMETERS = {
    "friction": FRICTION,
    "stiffness": Parameter(2e3, 1e2, 1e6),
    "damping": Parameter(800, 10, 2500),
    "width_m": Parameter(0.01, 1e-4, 0.1),
}


def read_tosses(path: Path) -> list[Toss]:
    """Read the table of all the tosses."""
    table = np.genfromtxt(path, delimiter=",", names=True)
    return [corrected_toss(table[table["toss"] == number]) for number in np.unique(table["toss"])]


def corrected_toss(rows: NDArray[Any]) -> Toss:
    """Correct the rows of one toss, and turn it about the vertical so that it sets off between +x and +y.

    The turn changes neither the physics nor the errors. A fit divides each column by its own spread, so without the
    turn it would attend mostly to the sideways drift of the few tosses that run along an axis.
    """

    def columns(*names: str) -> Array:
        return np.column_stack([rows[name] for name in names])

    velocity_m_s = LENGTH_SCALE * columns("vx_m_s", "vy_m_s", "vz_m_s")[0]
    # The velocities are half a frame old. A toss starts in free flight, where only the vertical one changes.
    velocity_m_s[2] -= GRAVITY_M_S2 * FRAME_S / 2

    heading_rad = np.arctan2(velocity_m_s[1], velocity_m_s[0])
    world_from_data = Rotation.from_rotvec([0, 0, np.pi / 4 - heading_rad])
    data_from_body = Rotation.from_quat(columns("qw", "qx", "qy", "qz"), scalar_first=True)
    positions_m = world_from_data.apply(LENGTH_SCALE * columns("x_m", "y_m", "z_m"))
    quaternions = (world_from_data * data_from_body).as_quat(scalar_first=True)
    return Toss(
        poses=np.hstack([positions_m, quaternions]),
        start_velocity_world_m_s=world_from_data.apply(velocity_m_s),
        start_rate_body_rad_s=columns("wx_rad_s", "wy_rad_s", "wz_rad_s")[0],
    )


def split(tosses: Sequence[Toss]) -> tuple[list[Toss], list[Toss]]:
    """Return the training tosses, which are evenly spaced through the data, and the others."""
    chosen = [index * len(tosses) // TRAINING_COUNT for index in range(TRAINING_COUNT)]
    others = [toss for index, toss in enumerate(tosses) if index not in chosen]
    return [tosses[index] for index in chosen], others


def errors(simulate: Simulator, tosses: Sequence[Toss]) -> Array:
    """Return a row for each toss: its mean position error in percent of the width, and rotation error in degrees."""
    rows = []
    for toss in tosses:
        poses = simulate(toss)
        distances_m = np.linalg.norm(poses[:, :3] - toss.poses[:, :3], axis=1)
        half_angle_cosines = np.abs(np.sum(poses[:, 3:] * toss.poses[:, 3:], axis=1))
        angles_rad = 2 * np.arccos(np.minimum(half_angle_cosines, 1))
        rows.append([100 * distances_m.mean() / WIDTH_M, np.degrees(angles_rad.mean())])
    return np.array(rows)


def lodestone_scenario(values: Values, integrator: str) -> dict[str, Any]:
    """Return the keys of a scenario in which a cube is dropped on a table."""
    table = {"shape": {"plane": [0, 0, 1]}, "fixed": True, "material": "cube"}
    cube = {
        "shape": {"box": [WIDTH_M] * 3},
        "mass_kg": MASS_KG,
        "inertia_kg_m2": (INERTIA_KG_M2 * np.eye(3)).tolist(),
        "material": "cube",
        "position_m": [0, 0, WIDTH_M],
    }
    return {
        "tick_s": FRAME_S,
        "environment": {"gravity_m_s2": [0, 0, -GRAVITY_M_S2]},
        "contact": {"integrator": integrator},
        "materials": {"cube": LODESTONE_MATERIAL | values},
        "bodies": {"table": table, "cube": cube},
    }


def start_settings(toss: Toss) -> dict[str, Any]:
    """Return the overrides that put Lodestone's cube in the first state of a toss."""
    x, y, z, qw, qx, qy, qz = toss.poses[0].tolist()
    return {
        "bodies.cube.position_m": [x, y, z],
        "bodies.cube.orientation": [qx, qy, qz, qw],
        "bodies.cube.velocity_m_s": toss.start_velocity_world_m_s.tolist(),
        "bodies.cube.body_rate_rad_s": toss.start_rate_body_rad_s.tolist(),
    }


def lodestone_simulator(values: Values, integrator: str = "fast") -> Simulator:
    scenario = lodestone_scenario(values, integrator)

    def simulate(toss: Toss) -> Array:
        frames = len(toss.poses)
        simulation = lodestone.Simulation(None, scenario | start_settings(toss))
        history = simulation.run(duration_s=frames * FRAME_S)["cube"]
        return np.column_stack([history[name][:frames] for name in POSE])

    return simulate


def mujoco_simulator(values: Values, steps_per_frame: int = MUJOCO_STEPS_PER_FRAME) -> Simulator:
    half_m = WIDTH_M / 2
    model = mujoco.MjModel.from_xml_string(f"""<mujoco>
        <option timestep="{FRAME_S / steps_per_frame}" gravity="0 0 {-GRAVITY_M_S2}" cone="elliptic"/>
        <default>
            <geom condim="3" friction="{values["friction"]}" solref="{-values["stiffness"]} {-values["damping"]}"
                solimp="0.1 0.95 {values["width_m"]}"/>
        </default>
        <worldbody>
            <geom type="plane" size="1 1 1"/>
            <body>
                <freejoint/>
                <inertial pos="0 0 0" mass="{MASS_KG}" diaginertia="{INERTIA_KG_M2} {INERTIA_KG_M2} {INERTIA_KG_M2}"/>
                <geom type="box" size="{half_m} {half_m} {half_m}"/>
            </body>
        </worldbody>
    </mujoco>""")
    data = mujoco.MjData(model)

    def simulate(toss: Toss) -> Array:
        mujoco.mj_resetData(model, data)
        data.qpos = toss.poses[0]
        data.qvel = np.concatenate([toss.start_velocity_world_m_s, toss.start_rate_body_rad_s])
        poses = toss.poses.copy()
        for pose in poses[1:]:
            mujoco.mj_step(model, data, steps_per_frame)
            pose[:] = data.qpos
        return poses

    return simulate


def matched_table(toss: Toss) -> str:
    """Return the matched columns of a toss, with their times, as CSV."""
    lines = [",".join(["t", *MATCHED])]
    for frame, pose in enumerate(toss.poses[:, : len(MATCHED)].tolist()):
        lines.append(",".join(map(str, [frame * FRAME_S, *pose])))
    return "\n".join(lines)


def fit_lodestone(tosses: Sequence[Toss]) -> Values:
    """Tune the material with the command `lodestone fit`.

    It needs a table for each toss. Those are files in memory, and its plots are deleted, so no copy of the data stays.
    """
    with ExitStack() as stack:
        descriptors = []

        def in_memory(text: str) -> str:
            descriptor = os.memfd_create("cube_toss")
            stack.callback(os.close, descriptor)
            descriptors.append(descriptor)
            path = f"/dev/fd/{descriptor}"
            Path(path).write_text(text)
            return path

        starts = {name: parameter.start for name, parameter in LODESTONE_PARAMETERS.items()}
        columns = {name: f"cube.{name}" for name in MATCHED}
        fit = {
            "scenario": in_memory(json.dumps(lodestone_scenario(starts, "fast"))),
            "spread": SPREAD,
            "parameters": {
                name: {"path": f"materials.cube.{name}"} | asdict(parameter)
                for name, parameter in LODESTONE_PARAMETERS.items()
            },
            "tests": [
                {"data": in_memory(matched_table(toss)), "set": start_settings(toss), "columns": columns}
                for toss in tosses
            ],
        }
        out = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        command = ["lodestone", "fit", in_memory(json.dumps(fit)), "--threads=1", f"--out={out}"]
        # Its progress and errors go to stderr. On stdout it would print a line for every column of every toss.
        if subprocess.run(command, pass_fds=descriptors, stdout=subprocess.DEVNULL).returncode != 0:
            sys.exit("error: lodestone fit failed")
        fitted = json.loads((out / "fit.json").read_text())["parameters"]
    return {name: fitted[name]["value"] for name in LODESTONE_PARAMETERS}


def values_at(point: Array, parameters: dict[str, Parameter]) -> Values:
    """Return the values at a point of a search, whose coordinates are their logarithms."""
    return dict(zip(parameters, np.exp(point).tolist(), strict=True))


def fit_mujoco(tosses: Sequence[Toss]) -> Values:
    """Tune MuJoCo's contact with the stages and the losses of `lodestone fit`, which docs/studies.md describes."""
    start, lower, upper = np.log([[each.start, each.min, each.max] for each in MUJOCO_PARAMETERS.values()]).T
    spreads = [column.std() for toss in tosses for column in toss.poses.T[: len(MATCHED)]]
    trial_count = 0

    def column_errors(point: Array) -> list[Array]:
        nonlocal trial_count
        trial_count += 1
        simulate = mujoco_simulator(values_at(point, MUJOCO_PARAMETERS))
        return [column for toss in tosses for column in (simulate(toss) - toss.poses).T[: len(MATCHED)]]

    def running_sums(point: Array) -> Array:
        columns = zip(column_errors(point), spreads, strict=True)
        return np.concatenate([np.cumsum(column) / len(column) / spread for column, spread in columns])

    def scaled(scales: Sequence[float], point: Array) -> Array:
        return np.concatenate([column / scale for column, scale in zip(column_errors(point), scales, strict=True)])

    def descend(residuals: Callable[[Array], Array], point: Array, tolerance: float) -> Any:
        def jacobian(here: Array) -> Array:
            # With a fixed time step the loss is rough on a small scale, so the differences are wide.
            step = 0.02
            offsets = step * np.eye(len(here))
            return np.column_stack([residuals(here + each) - residuals(here - each) for each in offsets]) / (2 * step)

        return least_squares(residuals, point, jacobian, bounds=(lower, upper), ftol=tolerance, xtol=1e-4, max_nfev=30)

    low = np.maximum(start - np.log(SPREAD), lower)
    high = np.minimum(start + np.log(SPREAD), upper)
    halton = qmc.Halton(len(start), scramble=False).fast_forward(1).random(24 * len(start))
    trials = sorted([start, *qmc.scale(halton, low, high)], key=lambda point: np.linalg.norm(running_sums(point)))
    rough = min((descend(running_sums, point, 1e-2) for point in trials[:3]), key=lambda minimum: minimum.cost)
    by_spread = descend(partial(scaled, spreads), rough.x, 1e-6)
    noises = [np.sqrt(np.mean(column**2)) for column in column_errors(by_spread.x)]
    by_noise = descend(partial(scaled, noises), by_spread.x, 1e-6)
    print(f"MuJoCo: {trial_count} trials", file=sys.stderr)
    return values_at(by_noise.x, MUJOCO_PARAMETERS)


def refine(engine: Engine, parameters: dict[str, Parameter], values: Values, tosses: Sequence[Toss]) -> Values:
    """Minimise the reported errors themselves by the Nelder-Mead method, from `values`.

    This shows whether a ranking is due to the fit's loss. One percent of the width counts as much as one degree.
    """

    def loss(point: Array) -> float:
        return float(errors(engine(values_at(point, parameters)), tosses).mean(axis=0).sum())

    start = np.log([values[name] for name in parameters])
    bounds = np.log([[each.min, each.max] for each in parameters.values()])
    # The errors are far more sensitive to the friction than to the rest.
    steps = np.diag([0.1 if name == "friction" else 0.5 for name in parameters])
    options = {"maxfev": REFINING_TRIALS, "initial_simplex": np.vstack([start, start + steps])}
    return values_at(minimize(loss, start, method="Nelder-Mead", bounds=bounds, options=options).x, parameters)


def tuned(label: str, tune: Callable[[], Values]) -> Values:
    """Run a search, and print its values and its wall time."""
    start_s = time.perf_counter()
    values = tune()
    listed = ", ".join(f"{name} {value:.4g}" for name, value in values.items())
    print(f"{label}, in {time.perf_counter() - start_s:.0f} s: {listed}", flush=True)
    return values


def print_errors(simulators: dict[str, Simulator], tosses: Sequence[Toss]) -> dict[str, Array]:
    """Print a table of each simulator's errors and its time for a toss, and return the errors."""
    print(f"\nOn {len(tosses)} other tosses: mean ± standard deviation (median)")
    print(f"{'':36}{'position, % of width':>24}{'rotation, degrees':>24}{'ms a toss':>12}")
    results = {}
    for label, simulate in simulators.items():
        start_s = time.process_time()
        results[label] = errors(simulate, tosses)
        toss_ms = 1000 * (time.process_time() - start_s) / len(tosses)
        cells = [f"{each.mean():.1f} ± {each.std(ddof=1):.1f} ({np.median(each):.1f})" for each in results[label].T]
        print(f"{label:36}{cells[0]:>24}{cells[1]:>24}{toss_ms:12.1f}", flush=True)
    return results


def print_difference(label: str, differences: Array) -> None:
    """Print the mean of the toss-by-toss differences between two simulators' errors, with its 95% interval."""
    means = differences.mean(axis=0)
    margins = 1.96 * differences.std(axis=0, ddof=1) / np.sqrt(len(differences))
    print(f"{label}: {means[0]:+.2f} ± {margins[0]:.2f}% of the width, {means[1]:+.2f} ± {margins[1]:.2f} degrees")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds tosses.csv")
    path = parser.parse_args().folder / "tosses.csv"
    if not path.is_file():
        parser.error(f"{path} is not a file")
    tosses = read_tosses(path)
    if len(tosses) < TRAINING_COUNT + 2:
        parser.error(f"{path} has {len(tosses)} tosses, and at least {TRAINING_COUNT + 2} are needed")
    training, test = split(tosses)

    ours = tuned("Lodestone, fitted", partial(fit_lodestone, training))
    theirs = tuned("MuJoCo, fitted", partial(fit_mujoco, training))
    ours_refined = tuned(
        "Lodestone, refined", partial(refine, lodestone_simulator, LODESTONE_PARAMETERS, ours, training)
    )
    theirs_refined = tuned("MuJoCo, refined", partial(refine, mujoco_simulator, MUJOCO_PARAMETERS, theirs, training))

    simulators = {
        "Lodestone, fitted": lodestone_simulator(ours),
        "MuJoCo, fitted": mujoco_simulator(theirs),
        "Lodestone, refined": lodestone_simulator(ours_refined),
        "MuJoCo, refined": mujoco_simulator(theirs_refined),
        "Lodestone, fitted, precise": lodestone_simulator(ours, "precise"),
        "MuJoCo, fitted, quarter step": mujoco_simulator(theirs, 4 * MUJOCO_STEPS_PER_FRAME),
    }
    results = print_errors(simulators, test)
    print("\nLodestone's error less MuJoCo's, with its 95% interval")
    for stage in ("fitted", "refined"):
        print_difference(stage, results[f"Lodestone, {stage}"] - results[f"MuJoCo, {stage}"])


if __name__ == "__main__":
    main()
