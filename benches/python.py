"""Steps a second of the Python module, with one Astrobee in each simulation. The best of five tries."""

import time
from collections.abc import Callable

import lodestone
import numpy as np
from lodestone.envs import Env, VectorEnv
from lodestone.tasks import GoToPose

COPIES = 256
TRIES = 5


def show(label: str, steps_per_call: int, calls: int, call: Callable[[int], object]) -> None:
    """Print the best rate of steps that `call` reaches. It is given the index of the call."""

    def seconds() -> float:
        start = time.perf_counter()
        for index in range(calls):
            call(index)
        return time.perf_counter() - start

    print(f"{steps_per_call * calls / min(seconds() for _ in range(TRIES)):>10,.0f}  {label}")


def vector(label: str, task: GoToPose, threads: int | None = None) -> None:
    """Time COPIES copies of a task under random actions."""
    envs = VectorEnv(task, COPIES, threads)
    envs.reset(seed=1)
    actions = [envs.action_space.sample() for _ in range(100)]
    # Longer than an episode, so that resets count.
    show(f"{COPIES} copies, random {label}", COPIES, 2000, lambda index: envs.step(actions[index % 100]))


def main() -> None:
    vector("wrenches, every core", GoToPose())
    vector("wrenches, one thread", GoToPose(), 1)
    vector("nozzles, every core", GoToPose(actuator="nozzles"))
    env = Env(GoToPose())
    action = np.full(6, 0.1, np.float32)
    env.reset(seed=1)
    show("one Env", 1, 50_000, lambda _: env.step(action))
    sim = lodestone.Simulation(None, {"bodies.honey.model": "astrobee"})
    show(
        "one Simulation: read a position, send a wrench, step",
        1,
        50_000,
        lambda _: sim.step(lodestone.Inputs().wrench("honey", 0.01 * (1 - sim["honey"].position) / 10)),
    )


if __name__ == "__main__":
    main()
