"""A whole tick of free bodies that tumble, against MuJoCo's and Basilisk's steps."""

from collections.abc import Iterator

import mujoco
import numpy as np
from Basilisk.simulation import spacecraft
from Basilisk.utilities import SimulationBaseClass
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from .line import Line, against_peer, require
from .timing import Array, Scenario, best_s, command, cost, flight, summary

STEP_S = 0.016
CHECKED_STEPS = 625
MASS_KG = 10
INERTIA = np.array([0.2, 0.3, 0.4])


def rates(count: int) -> Array:
    return np.random.default_rng(1).uniform(-0.3, 0.3, (count, 3))


def scenario(count: int) -> Scenario:
    body = {"shape": {"sphere": 0.2}, "mass_kg": MASS_KG, "inertia_kg_m2": np.diag(INERTIA).tolist(), "collide": False}
    starts = (
        {"position_m": [index, 0, 0], "body_rate_rad_s": rate.tolist()} for index, rate in enumerate(rates(count))
    )
    return {"bodies": {f"b{index}": body | start for index, start in enumerate(starts)}}


def exact_attitude(rate: Array) -> Rotation:
    """Return the attitude after CHECKED_STEPS, from Euler's equations at a tight tolerance."""

    def derivative(_: float, y: Array) -> Array:
        vector = y[:3]
        scalar = y[3]
        omega = y[4:]
        quaternion_rate = np.append(scalar * omega + np.cross(vector, omega), -vector @ omega) / 2
        return np.append(quaternion_rate, np.cross(INERTIA * omega, omega) / INERTIA)

    path = solve_ivp(derivative, (0, CHECKED_STEPS * STEP_S), [0, 0, 0, 1, *rate], "DOP853", rtol=1e-13, atol=1e-14)
    return Rotation.from_quat(path.y[:4, -1])


def with_mujoco(count: int, steps: int) -> tuple[float, Rotation]:
    """Return MuJoCo's seconds for a step, and the first body's attitude after CHECKED_STEPS."""
    inertial = f'<inertial pos="0 0 0" mass="{MASS_KG}" diaginertia="{" ".join(map(str, INERTIA))}"/>'
    bodies = "".join(f'<body pos="{index} 0 0"><freejoint align="true"/>{inertial}</body>' for index in range(count))
    flags = '<flag contact="disable" constraint="disable" actuation="disable" sensor="disable" gravity="disable"/>'
    options = f'<option integrator="RK4" timestep="{STEP_S}">{flags}</option>'
    model = mujoco.MjModel.from_xml_string(f"<mujoco>{options}<worldbody>{bodies}</worldbody></mujoco>")
    data = mujoco.MjData(model)
    data.qvel.reshape(-1, 6)[:, 3:] = rates(count)
    mujoco.mj_step(model, data, CHECKED_STEPS)
    attitude = Rotation.from_quat(data.qpos[3:7], scalar_first=True)
    return best_s(lambda: mujoco.mj_step(model, data, steps)) / steps, attitude


def with_basilisk(count: int, steps: int) -> tuple[float, Rotation]:
    """Return Basilisk's seconds for a step, and the first body's attitude after CHECKED_STEPS."""
    simulation = SimulationBaseClass.SimBaseClass()
    step_ns = round(STEP_S * 1e9)
    simulation.CreateNewProcess("all").addTask(simulation.CreateNewTask("step", step_ns))
    craft = [spacecraft.Spacecraft() for _ in range(count)]
    for vehicle, rate in zip(craft, rates(count), strict=True):
        vehicle.hub.mHub = MASS_KG
        vehicle.hub.IHubPntBc_B = np.diag(INERTIA).tolist()
        vehicle.hub.omega_BN_BInit = rate.tolist()
        simulation.AddModelToTask("step", vehicle)
    simulation.InitializeSimulation()

    def advance(more_steps: int) -> None:
        simulation.ConfigureStopTime(simulation.TotalSim.CurrentNanos + more_steps * step_ns)
        simulation.ExecuteSimulation()

    advance(CHECKED_STEPS)
    attitude = Rotation.from_mrp(craft[0].scStateOutMsg.read().sigma_BN)
    return best_s(lambda: advance(steps)) / steps, attitude


def lines() -> Iterator[Line]:
    exact = exact_attitude(rates(1)[0])
    for count, steps in [(2, 20_000), (1000, 100)]:
        cost(*command(scenario(count), CHECKED_STEPS * STEP_S), "--no-record", runs=1)
        ours_rad = (exact.inv() * Rotation.from_quat(summary()["bodies"][0]["orientation"])).magnitude()
        ours_s = flight(scenario(count), 30 * steps * STEP_S, "--no-record").cpu_s / (30 * steps)
        peers = [("MuJoCo", with_mujoco), ("Basilisk", with_basilisk)]
        for peer, run in peers[: 2 if count == 2 else 1]:
            theirs_s, attitude = run(count, steps)
            theirs_rad = (exact.inv() * attitude).magnitude()
            require(max(ours_rad, theirs_rad) < 1e-8, f"{ours_rad} rad off, and {peer} {theirs_rad}")
            # A peer that is the more accurate could take a longer step, and its error goes as the fourth power of that.
            stretch = max(1, ours_rad / theirs_rad) ** 0.25
            work = f"A step of {count:,} tumbling bodies; {ours_rad:.0e} rad off after 10 s"
            yield against_peer(work, ours_s, f"{peer}, {theirs_rad:.0e} rad off", theirs_s)
            if stretch > 1:
                longer = f"{peer}, with steps {stretch:.2f} times as long"
                yield against_peer("The same at equal accuracy", ours_s, longer, theirs_s / stretch)
