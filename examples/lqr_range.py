"""An LQR, designed from `linearize`, for a spinning pair's range. Run it, or give it as lqr_range.py:RangeHold."""

from pathlib import Path

import lodestone
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
CURRENT_A = 13.7  # The current that holds the spinning pair in equilibrium
RANGE_M = 1


def lqr(a: Array, b: Array, q: Array, r: Array) -> Array:
    """Return the gain K for which u = -K x minimises the integral of x'Qx + u'Ru, where dx/dt = A x + B u.

    The Riccati equation is solved from the stable eigenvectors of the Hamiltonian matrix.
    """
    values, vectors = np.linalg.eig(np.block([[a, -b @ np.linalg.solve(r, b.T)], [-q, -a.T]]))
    upper, lower = np.split(vectors[:, values.real < 0], 2)
    return np.linalg.solve(r, b.T @ np.real(lower @ np.linalg.inv(upper))).astype(np.float64)


def design() -> Array:
    """Return the gain from the range's error and rate to bumble's current."""
    model = lodestone.linearize("spin_steady")
    print(f"open loop, an error grows by e in {1 / model.eigenvalues()[0].real:.1f} s")
    axial = model.select(["bumble.x", "bumble.vx", "honey.x", "honey.vx"], ["bumble.coil0.current"])
    # Maps the two bodies' states to the relative state: the range and its rate.
    difference = np.hstack([np.eye(2), -np.eye(2)])
    relative_a = difference @ axial.A @ difference.T / 2
    relative_b = difference @ axial.B
    return lqr(relative_a, relative_b, q=np.diag([1e5, 1e6]), r=np.eye(1))


class RangeHold:
    """Holds honey and bumble RANGE_M apart by varying bumble's coil current."""

    gain = design()

    def step(self, tick: lodestone.Tick) -> lodestone.Inputs:
        honey = tick["honey"]
        bumble = tick["bumble"]
        offset = bumble.position - honey.position
        range_m = np.linalg.norm(offset)
        range_rate_m_s = offset @ (bumble.velocity - honey.velocity) / range_m
        error = [range_m - RANGE_M, range_rate_m_s]
        return lodestone.Inputs().currents("bumble", CURRENT_A - self.gain @ error)


if __name__ == "__main__":
    for controller in (None, RangeHold):
        sim = lodestone.Simulation(Path(__file__).with_suffix(".yaml"))
        sim.run(controller)
        range_m = np.linalg.norm(sim["bumble"].position - sim["honey"].position)
        print(f"{'with' if controller else 'without'} the LQR: {range_m:.4f} m apart after {sim.time_s} s")
