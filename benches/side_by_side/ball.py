"""A ball between two stiff, undamped, linear walls, against MuJoCo at its longest step that is accurate enough."""

import math
from collections.abc import Iterator
from functools import partial

import mujoco
import numpy as np

from .line import Line, against_peer, require
from .timing import Scenario, best_s, command, cost, flight, summary

DURATION_S = 10
SPEED_M_S = 1
STIFFNESS_N_M = 1e7
# How far the ball of 1 kg and 5 cm can go to either side of the middle.
CLEARANCE_M = 0.05


def scenario() -> Scenario:
    wall = {"shape": {"box": [0.1, 2, 2]}, "fixed": True, "material": "steel"}
    walls = {
        name: wall | {"position_m": [side * (CLEARANCE_M + 0.1), 0, 0]} for name, side in [("left", -1), ("right", 1)]
    }
    ball = {"shape": {"sphere": 0.05}, "mass_kg": 1, "material": "steel", "velocity_m_s": [SPEED_M_S, 0, 0]}
    return {"materials": {"steel": {"stiffness": STIFFNESS_N_M, "exponent": 1}}, "bodies": {"ball": ball} | walls}


def error(position_m: float, velocity_m_s: float) -> float:
    """Return the greater relative error of the final speed and of the position, against the distance travelled.

    In the exact solution, each bounce lasts half a period of the spring.
    """
    crossing_s = 2 * CLEARANCE_M / SPEED_M_S + math.pi / math.sqrt(STIFFNESS_N_M)
    bounces = round(DURATION_S / crossing_s)
    exact_m = (-1) ** bounces * SPEED_M_S * (DURATION_S - bounces * crossing_s)
    speed_error = abs(velocity_m_s / SPEED_M_S - (-1) ** bounces)
    return float(max(speed_error, abs(position_m - exact_m) / (SPEED_M_S * DURATION_S)))


def with_mujoco(integrator: str, step_s: float) -> float:
    """Simulate the ball in MuJoCo, and return its error."""
    walls = "".join(
        f'<geom type="plane" size="1 1 1" pos="{side * (CLEARANCE_M + 0.05)} 0 0" zaxis="{-side} 0 0"/>'
        for side in (-1, 1)
    )
    model = mujoco.MjModel.from_xml_string(f"""<mujoco>
        <option integrator="{integrator}" timestep="{step_s}" gravity="0 0 0">
            <flag actuation="disable" sensor="disable" island="disable"/>
        </option>
        <default><geom condim="1" solref="{-STIFFNESS_N_M} 0" solimp="0.9999 0.9999 0.001"/></default>
        <worldbody>{walls}<body><freejoint align="true"/><geom size="0.05" mass="1"/></body></worldbody>
    </mujoco>""")
    data = mujoco.MjData(model)
    data.qvel[0] = SPEED_M_S
    mujoco.mj_step(model, data, round(DURATION_S / step_s))
    return error(data.qpos[0], data.qvel[0])


def lines() -> Iterator[Line]:
    candidates = []
    for integrator in ("Euler", "RK4"):
        # The first step that passes counts, even if it does so by luck.
        steps_s = np.geomspace(5e-4, 1e-5, 30)
        step_s = next((candidate_s for candidate_s in steps_s if with_mujoco(integrator, candidate_s) < 0.01), None)
        if step_s is not None:
            candidates.append(
                (best_s(partial(with_mujoco, integrator, step_s), 3), f"{integrator} at {step_s * 1e6:.0f} µs")
            )
    require(candidates, "MuJoCo is never within 1%")
    cost(*command(scenario(), DURATION_S), "--no-record", runs=1)
    ball = summary()["bodies"][0]
    relative_error = error(ball["position_m"][0], ball["velocity_m_s"][0])
    require(relative_error < 0.01, f"the ball is {relative_error:.1%} off")
    theirs_s, setup = min(candidates)
    ours_s = flight(scenario(), DURATION_S, "--no-record", runs=15).cpu_s
    yield against_peer(f"A ball's 99 bounces in 10 s; {relative_error:.2%} off", ours_s, f"MuJoCo, {setup}", theirs_s)
