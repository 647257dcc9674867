"""Learns the weights of policy.py by an evolution strategy, from zero: python3 train_policy.py [GENERATIONS]."""

import sys
from typing import Any

import numpy as np
from lodestone.envs import VectorEnv
from numpy.typing import NDArray
from policy import TASK, WEIGHTS_FILE, act

PAIRS, NOISE, STEP = 48, 0.25, 0.2
UNSEEN_SEEDS = range(1_000_000, 1_000_000 + 2 * PAIRS)

envs = VectorEnv(TASK, 2 * PAIRS)


def returns(weights: NDArray[Any], seeds: list[int]) -> NDArray[Any]:
    observations, _ = envs.reset(seed=seeds)
    total, truncated = np.zeros(envs.num_envs), np.zeros(1, bool)
    while not truncated.any():
        observations, rewards, _, truncated, _ = envs.step(act(weights, observations))
        total += rewards
    return total


random, weights = np.random.default_rng(1), np.zeros((6, 12))
for generation in range(int(sys.argv[1]) if sys.argv[1:] else 60):
    noise = random.normal(size=(PAIRS, *weights.shape))
    # Each change and its opposite meet the same episode.
    seeds = [generation * PAIRS + pair for pair in range(PAIRS)] * 2
    better, worse = np.split(returns(weights + NOISE * np.concatenate([noise, -noise]), seeds), 2)
    weights += STEP * np.tensordot(better - worse, noise, 1) / np.linalg.norm(better - worse)
    print(f"generation {generation}: {(better + worse).mean() / 2:.2f}", file=sys.stderr)

np.save(WEIGHTS_FILE, weights)
for name, own in [("doing nothing", 0 * weights), ("the policy", weights)]:
    print(f"mean return of {name} on {len(UNSEEN_SEEDS)} unseen seeds: {returns(own, list(UNSEEN_SEEDS)).mean():.2f}")
