"""The five plots of the thesis, as a file for `lodestone report --figures`.

The analytic curves share no code with the simulator.
"""

import math
from collections.abc import Callable
from typing import Any

Points = list[tuple[float, float]]

MASS_KG = 24.578
YAW_INERTIA_KG_M2 = 0.711
COIL_RADIUS_M = 0.35
AMPERE_TURNS = 100 * 13.7
CUBE_LENGTH_M = 0.319
STEPS = 400
# Around each loop. The sum is periodic, so its error falls geometrically.
WIRE_PIECES = 32


def rest_to_rest(distance: float, acceleration: float, end_s: float) -> Points:
    """Return (time, distance) for full acceleration to half way, and then full braking."""
    duration_s = 2 * math.sqrt(distance / acceleration)

    def covered(time_s: float) -> float:
        if time_s < duration_s / 2:
            return acceleration * time_s**2 / 2
        return distance - acceleration * (duration_s - time_s) ** 2 / 2

    times = [duration_s * step / STEPS for step in range(STEPS + 1)]
    return [*((time_s, covered(time_s)) for time_s in times), (end_s, distance)]


def coupling_j(distance_m: float, yaw_rad: float) -> float:
    """M·I·I by Neumann's double integral, for a second coil on the axis of the first, turned about z."""
    step = math.tau / WIRE_PIECES
    circle = [(math.cos(step * piece), math.sin(step * piece)) for piece in range(WIRE_PIECES)]
    cos_yaw = math.cos(yaw_rad)
    sin_yaw = math.sin(yaw_rad)
    radius = COIL_RADIUS_M
    total = sum(
        (sin_a * sin_b * cos_yaw + cos_a * cos_b)
        / math.hypot(
            distance_m - radius * cos_b * sin_yaw, radius * (cos_b * cos_yaw - cos_a), radius * (sin_b - sin_a)
        )
        for cos_a, sin_a in circle
        for cos_b, sin_b in circle
    )
    return 1e-7 * (AMPERE_TURNS * radius * step) ** 2 * total


def fall(inertia: float, coupling: Callable[[float], float], travel: float) -> Points:
    """Return (time, distance) from rest, by t = ∫ dq / √(2·ΔE/inertia). With q = u² that has no pole."""
    step = math.sqrt(travel) / STEPS
    start_j = coupling(0)
    points = [(0.0, 0.0)]
    for index in range(STEPS):
        root = (index + 0.5) * step
        speed = math.sqrt(2 * (coupling(root**2) - start_j) / inertia)
        points.append((points[-1][0] + 2 * root * step / speed, ((index + 1) * step) ** 2))
    return points


def approach() -> Points:
    """Return (time, distance) for each of two free vehicles that attract, until their cubes meet."""
    return fall(2 * MASS_KG, lambda travelled_m: coupling_j(1 - 2 * travelled_m, 0), (1 - CUBE_LENGTH_M) / 2)


def swing() -> Points:
    """Return (time, angle) for the hinged vehicle, until it is at rest again on the far side."""
    down = fall(YAW_INERTIA_KG_M2, lambda turned_rad: coupling_j(1, math.pi / 2 - turned_rad), math.pi / 2)
    up = [(2 * down[-1][0] - time_s, math.pi - turned_rad) for time_s, turned_rad in reversed(down[:-1])]
    return [(time_s, -turned_rad) for time_s, turned_rad in down + up]


def figure(title: str, axis: str, note: str, field: str, runs: dict[str, str], analytic: Points) -> dict[str, Any]:
    """Describe a plot of one field of some runs, which are given with their labels, and an analytic curve."""
    simulated = [{"label": label, "run": run, "field": field} for run, label in runs.items()]
    return {
        "title": title,
        "axis": axis,
        "note": note,
        "curves": [*simulated, {"label": "analytic", "points": analytic}],
    }


def figures() -> dict[str, Any]:
    """Return the contents of the figures file."""
    return {
        "version": 1,
        "title": "The Astrobee-RINGS thesis, Figures 9 to 13",
        "note": "Solid lines were simulated as ROS 2 nodes. Dashed ones are analytic; zoom in to tell them apart.",
        "figures": [
            figure(
                "Figure 9: X position on fans, with the original and the changed inertia",
                "x (m)",
                "Analytic: 0.01 m/s² to half way, then braking. The fans can do that with both, so all three coincide.",
                "honey.x",
                {"in_home_stock": "stock", "in_home_rings": "with RINGS"},
                rest_to_rest(0.5, 0.01, 20),
            ),
            figure(
                "Figure 10: Rotation on fans, with the original and the changed inertia",
                "yaw (rad)",
                "Analytic: 0.125 rad/s² to half way, then braking. With RINGS the fans cannot, and the turn is slowed.",
                "bumble.yaw",
                {"torque_stock": "stock", "torque_rings": "with RINGS"},
                rest_to_rest(-1.5, -0.125, 12),
            ),
            figure(
                "Figure 11: X position under the electromagnetic force",
                "x (m)",
                "Analytic: the energy integral with Neumann's mutual inductance, until the two free vehicles meet.",
                "honey.x",
                {"in_home_coils": "simulated"},
                approach(),
            ),
            figure(
                "Figure 12: Rotation under the electromagnetic torque",
                "angle turned (rad)",
                "Analytic: the same integral, for a vehicle on a hinge that starts at 90°. The coils line up at -π/2.",
                "/bumble/joint_states.position.0",
                {"torque_hinge": "simulated"},
                swing(),
            ),
            figure(
                "Figure 13: X position under a force of 1 N",
                "x (m)",
                f"Analytic: ½·(F/m)·t², with m = {MASS_KG} kg.",
                "honey.x",
                {"one_newton": "simulated"},
                [(step / 20, (step / 20) ** 2 / (2 * MASS_KG)) for step in range(15 * 20 + 1)],
            ),
        ],
    }
