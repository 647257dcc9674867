"""A ball between two stiff, undamped, linear walls, against MuJoCo at its longest step that is accurate enough."""

import math
from collections.abc import Iterator
from functools import partial

import mujoco
import numpy as np

from .line import Line, against_peer, require
from .timing import Scenario, best_s, command, cost, flight, summary

DURATION_S, SPEED_M_S, STIFFNESS_N_M = 10, 1, 1e7
# How far the ball of 1 kg and 5 cm can go to either side of the middle.
ROOM_M = 0.05


def scenario() -> Scenario:
    wall = {"shape": {"box": [0.1, 2, 2]}, "fixed": True, "material": "steel"}
    walls = {name: wall | {"position_m": [side * (ROOM_M + 0.1), 0, 0]} for name, side in [("left", -1), ("right", 1)]}
    ball = {"shape": {"sphere": 0.05}, "mass_kg": 1, "material": "steel", "velocity_m_s": [SPEED_M_S, 0, 0]}
    return {"materials": {"steel": {"stiffness": STIFFNESS_N_M, "exponent": 1}}, "bodies": {"ball": ball} | walls}


def error(position_m: float, velocity_m_s: float) -> float:
    """Of the speed, or of the place as a share of the way travelled. Each bounce lasts half a period of the spring."""
    crossing_s = 2 * ROOM_M / SPEED_M_S + math.pi / math.sqrt(STIFFNESS_N_M)
    bounces = round(DURATION_S / crossing_s)
    exact_m = (-1) ** bounces * SPEED_M_S * (DURATION_S - bounces * crossing_s)
    of_speed = abs(velocity_m_s / SPEED_M_S - (-1) ** bounces)
    return float(max(of_speed, abs(position_m - exact_m) / (SPEED_M_S * DURATION_S)))


def with_mujoco(integrator: str, step_s: float) -> float:
    walls = "".join(
        f'<geom type="plane" size="1 1 1" pos="{side * (ROOM_M + 0.05)} 0 0" zaxis="{-side} 0 0"/>' for side in (-1, 1)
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
    found = []
    for integrator in ("Euler", "RK4"):
        # The first step that passes counts, even if it does so by luck.
        steps_s = np.geomspace(5e-4, 1e-5, 30)
        step_s = next((own for own in steps_s if with_mujoco(integrator, own) < 0.01), None)
        if step_s is not None:
            found.append(
                (best_s(partial(with_mujoco, integrator, step_s), 3), f"{integrator} at {step_s * 1e6:.0f} µs")
            )
    require(found, "MuJoCo is never within 1%")
    cost(*command(scenario(), DURATION_S), "--no-record", runs=1)
    ball = summary()["bodies"][0]
    wrong = error(ball["position_m"][0], ball["velocity_m_s"][0])
    require(wrong < 0.01, f"the ball is {wrong:.1%} off")
    theirs_s, way = min(found)
    ours_s = flight(scenario(), DURATION_S, "--no-record", runs=15).cpu_s
    yield against_peer(f"A ball's 99 bounces in 10 s; {wrong:.2%} off", ours_s, f"MuJoCo, {way}", theirs_s, 5)
