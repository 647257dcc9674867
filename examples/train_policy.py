"""Learns the weights of policy.py by an evolution strategy, from zero: python3 train_policy.py [GENERATIONS]."""

import sys
from typing import Any

import numpy as np
from lodestone.envs import VectorEnv
from numpy.typing import NDArray
from policy import TASK, WEIGHTS_FILE, act

PAIRS = 48  # Each generation tries this many random changes of the weights, and the opposite of each
NOISE = 0.25  # The standard deviation of those changes
STEP = 0.2  # The learning rate
UNSEEN_SEEDS = range(1_000_000, 1_000_000 + 2 * PAIRS)

envs = VectorEnv(TASK, 2 * PAIRS)


def returns(weights: NDArray[Any], seeds: list[int]) -> NDArray[Any]:
    """Fly one episode in each environment, and return the total reward of each."""
    observations, _ = envs.reset(seed=seeds)
    total = np.zeros(envs.num_envs)
    truncated = np.zeros(1, bool)
    while not truncated.any():
        observations, rewards, _, truncated, _ = envs.step(act(weights, observations))
        total += rewards
    return total


rng = np.random.default_rng(1)
weights = np.zeros((6, 12))
generations = int(sys.argv[1]) if len(sys.argv) > 1 else 60
for generation in range(generations):
    noise = rng.normal(size=(PAIRS, *weights.shape))
    # Each change and its opposite meet the same episode.
    seeds = [generation * PAIRS + pair for pair in range(PAIRS)] * 2
    plus_returns, minus_returns = np.split(returns(weights + NOISE * np.concatenate([noise, -noise]), seeds), 2)
    # Move along each change by how much better it did than its opposite.
    advantages = plus_returns - minus_returns
    weights += STEP * np.tensordot(advantages, noise, 1) / np.linalg.norm(advantages)
    print(f"generation {generation}: {(plus_returns + minus_returns).mean() / 2:.2f}", file=sys.stderr)

np.save(WEIGHTS_FILE, weights)
for name, candidate in [("doing nothing", 0 * weights), ("the policy", weights)]:
    mean_return = returns(candidate, list(UNSEEN_SEEDS)).mean()
    print(f"mean return of {name} on {len(UNSEEN_SEEDS)} unseen seeds: {mean_return:.2f}")
