"""The accelerations of the chain of `benches/chain.rs`, against the faster of Pinocchio and MuJoCo."""

from collections.abc import Iterator

import mujoco
import numpy as np
import pinocchio

from .line import Line, against_peer, require
from .timing import Array, best_s, kernel

INERTIA = [4e-4, 35e-4, 35e-4]


def with_pinocchio(state: Array, repeats: int) -> tuple[float, Array]:
    """Return Pinocchio's seconds for one evaluation, looped or batched, and its accelerations."""
    model = pinocchio.Model()
    parent = 0
    for index in range(state.shape[1]):
        placement = pinocchio.SE3(np.eye(3), np.array([0.2, 0, 0]))
        parent = model.addJoint(parent, pinocchio.JointModelRY(), placement, f"joint{index}")
        mass = pinocchio.Inertia(1, np.array([0.1, 0, 0]), np.diag(INERTIA))
        model.appendBodyToJoint(parent, mass, pinocchio.SE3.Identity())
    data = model.createData()
    pool = pinocchio.ModelPool(model, 1)
    q, v = state
    efforts = np.zeros(model.nv)
    batch = [np.asfortranarray(np.tile(vector[:, None], repeats)) for vector in (q, v, efforts)]

    def looped() -> None:
        for _ in range(repeats):
            pinocchio.aba(model, data, q, v, efforts)

    fastest_s = min(best_s(looped), best_s(lambda: pinocchio.abaInParallel(1, pool, *batch)))
    return fastest_s / repeats, pinocchio.aba(model, data, q, v, efforts).copy()


def with_mujoco(state: Array, repeats: int) -> tuple[float, Array]:
    """Return MuJoCo's seconds for one evaluation, and its accelerations."""
    inertial = f'<inertial pos="0.1 0 0" mass="1" diaginertia="{" ".join(map(str, INERTIA))}"/>'
    links = f'<body pos="0.2 0 0"><joint axis="0 1 0"/>{inertial}' * state.shape[1] + "</body>" * state.shape[1]
    flags = '<flag contact="disable" constraint="disable" actuation="disable" sensor="disable" eulerdamp="disable"/>'
    options = f'<option timestep="1e-12">{flags}</option>'
    model = mujoco.MjModel.from_xml_string(f"<mujoco>{options}<worldbody>{links}</worldbody></mujoco>")
    data = mujoco.MjData(model)
    data.qpos[:], data.qvel[:] = state
    mujoco.mj_forward(model, data)
    accelerations = data.qacc.copy()
    # An Euler step is one evaluation, and its loop stays out of Python.
    return best_s(lambda: mujoco.mj_step(model, data, repeats)) / repeats, accelerations


def lines() -> Iterator[Line]:
    for links in (5, 20, 100):
        state = np.random.default_rng(links).uniform(-1, 1, (2, links))
        # In turns, since a shared machine's speed drifts by more than the ratio that is sought.
        rounds = [
            (
                kernel("chain", links, state.T, 200_000 // links),
                with_pinocchio(state, 20_000 // links),
                with_mujoco(state, 10_000 // links),
            )
            for _ in range(8)
        ]
        (ours_s, ours), *best = (min(runs, key=lambda run: run[0]) for runs in zip(*rounds, strict=True))
        peers = dict(zip(["Pinocchio", "MuJoCo"], best, strict=True))
        for peer, (_, theirs) in peers.items():
            require(abs(ours - theirs).max() < 1e-6 * abs(theirs).max(), f"{links} links differ from {peer}'s")
        faster = min(peers, key=lambda name: peers[name][0])
        yield against_peer(f"Forward dynamics, {links} links", ours_s, faster, peers[faster][0])
