"""A linear policy for going to a pose. train_policy.py finds its weights; give it as policy.py:Learnt."""

from typing import Any

import numpy as np
from lodestone.tasks import GoToPose, PolicyController
from numpy.typing import NDArray

TASK = GoToPose(ticks_per_step=10, mass_spread=0.2, inertia_spread=0.2, disturbance_n=0.002)
WEIGHTS_FILE = "policy.npy"
# About the size of each part of an observation: position error, attitude error, velocity and body rate.
SCALES = np.repeat([0.2, 0.2, 0.04, 0.1], 3)


def act(weights: NDArray[Any], observations: NDArray[Any]) -> NDArray[Any]:
    """Return the actions: the weights times the scaled observations.

    It takes one matrix of weights and one observation, or a batch of either.
    """
    actions: NDArray[Any] = np.einsum("...ij,...j->...i", weights, observations / SCALES)
    return actions


class Learnt(PolicyController):
    """The policy as a controller, with the weights that train_policy.py saved in the working folder."""

    def __init__(self) -> None:
        weights = np.load(WEIGHTS_FILE)
        super().__init__(TASK, lambda observation: act(weights, observation))
