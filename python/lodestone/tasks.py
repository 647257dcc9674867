"""Things to learn. A task says what is observed, what an action does and what is drawn; it needs no Gymnasium.

Every action's numbers are clipped to ±1. Each second costs a reward from 0, at the goal, towards -1, far from it.
"""

import math
import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._core import Inputs, Rules, Simulation, Tick

Observation = NDArray[np.float32]
Policy = Callable[[Observation], ArrayLike]


@dataclass(frozen=True, kw_only=True)
class Task:
    """What all tasks have. Each draw is uniform within ± its figure, and is made anew for each body and episode."""

    duration_s: float = 30.0
    """The time at which an episode is truncated."""
    ticks_per_step: int = 1
    """How many ticks of 16 ms an action lasts."""
    mass_spread: float = 0.0
    """The spread of each body's mass, as a share of it."""
    inertia_spread: float = 0.0
    """The spread of each body's inertia, as a share of it."""
    disturbance_n: float = 0.0
    """The spread of a steady force, along each of the world's axes."""
    disturbance_n_m: float = 0.0
    """The spread of a steady torque, about each of the world's axes."""
    overrides: dict[str, Any] = field(default_factory=dict)
    """The scenario's overrides, as for `Simulation`. {"bodies.robot.navigation": "filter"} makes observations noisy."""

    def __post_init__(self) -> None:
        _in_range("duration_s", self.duration_s, 1e-6, 1e6)
        _in_range("ticks_per_step", self.ticks_per_step, 1, 10_000)
        for name in ("mass_spread", "inertia_spread"):
            _in_range(name, getattr(self, name), 0, 0.99)
        for name in ("disturbance_n", "disturbance_n_m"):
            _in_range(name, getattr(self, name), 0, 1000)
        _ = self.rules

    def _scene(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the scenario's bodies, and the goal and the starts as `crates/python/src/task.rs` takes them."""
        raise NotImplementedError("use GoToPose, HoldRange or Dock")

    @cached_property
    def rules(self) -> Rules:
        bodies, spec = self._scene()
        simulation = Simulation(None, {"duration_s": self.duration_s, "bodies": bodies} | self.overrides)
        shared = ("ticks_per_step", "mass_spread", "inertia_spread", "disturbance_n", "disturbance_n_m")
        return Rules(simulation, {"start_offset_m": [0, 0, 0]} | spec | {key: getattr(self, key) for key in shared})

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "rules"}

    @property
    def full_action(self) -> float:
        """What an action of 1 stands for: newtons, with a torque of that at 0.1 m; an opening; or amperes."""
        return self.rules.full_action

    def observe(self, tick: Tick) -> Observation:
        """Return what an environment would observe in this tick."""
        return self.rules.observe(tick)

    def inputs(self, tick: Tick, action: ArrayLike) -> Inputs:
        """Return what an environment would do for this action, in this tick."""
        return self.rules.inputs(tick, action)


@dataclass(frozen=True, kw_only=True)
class GoToPose(Task):
    """An Astrobee, `robot`, goes to a pose from a start within ±spread of it along and about each axis.

    It observes the offset and the rotation vector to the goal, its velocity and its rate, all in body axes.
    An action is a force and a torque, none of which saturates; or an opening for each nozzle, shut at 0 and below.
    """

    actuator: Literal["wrench", "nozzles"] = "wrench"
    position: Sequence[float] = (0.0, 0.0, 0.0)
    orientation: Sequence[float] = (0.0, 0.0, 0.0, 1.0)
    spread_m: float = 0.3
    spread_rad: float = 0.3

    def _scene(self) -> tuple[dict[str, Any], dict[str, Any]]:
        pose = {"position": self.position, "orientation": self.orientation}
        robot = {"model": "astrobee", "position_m": self.position, "orientation": self.orientation}
        return {"robot": robot}, {"goal": {"pose": pose}} | _robot_spec(self.actuator, self.spread_m, self.spread_rad)


@dataclass(frozen=True, kw_only=True)
class Dock(Task):
    """An Astrobee, `robot`, backs into a berth from `distance_m` out. The episode terminates when the latch holds it.

    Observations and actions are those of `GoToPose`, with the docked pose for a goal.
    """

    duration_s: float = 60.0
    actuator: Literal["wrench", "nozzles"] = "wrench"
    berth: int = 1
    distance_m: float = 0.4
    spread_m: float = 0.1
    spread_rad: float = 0.15

    def _scene(self) -> tuple[dict[str, Any], dict[str, Any]]:
        bodies = {
            "robot": {"model": "astrobee", "position_m": [1, 0, 0]},
            "dock": {"model": "dock", "position_m": [0, 0, 0]},
        }
        distance_m = _in_range("distance_m", self.distance_m, 0, 100)
        spec = {"goal": {"berth": self.berth}, "start_offset_m": [distance_m, 0, 0]}
        return bodies, spec | _robot_spec(self.actuator, self.spread_m, self.spread_rad)


@dataclass(frozen=True, kw_only=True)
class HoldRange(Task):
    """Two `emff_sat`, `a` and `b`, come to `range_m` apart on their coils. Their wheels keep those in line.

    It observes the range's error and its rate. The action is a share of the greatest force; above 0 it repels.
    """

    duration_s: float = 40.0
    range_m: float = 1.2
    spread_m: float = 0.15

    def _scene(self) -> tuple[dict[str, Any], dict[str, Any]]:
        range_m = _in_range("range_m", self.range_m, 0.8, 100)
        bodies = {"a": {"model": "emff_sat"}, "b": {"model": "emff_sat", "position_m": [range_m, 0, 0]}}
        spread_m = _in_range("spread_m", self.spread_m, 0, range_m - 0.76)
        start = {"start_spread_m": [spread_m, 0, 0], "start_spread_rad": 0}
        return bodies, {"bodies": ["b", "a"], "goal": {"range_m": range_m}, "actuator": "coils"} | start


class PolicyController:
    """A policy that was trained on `task` as a controller, so that it flies in a sweep or on ROS as it did there."""

    def __init__(self, task: Task, policy: Policy) -> None:
        self.task = task
        self.policy = policy
        self._action: ArrayLike | None = None

    def step(self, tick: Tick) -> Inputs:
        if self._action is None or tick.index % self.task.ticks_per_step == 0:
            self._action = self.policy(self.task.observe(tick))
        return self.task.inputs(tick, self._action)


def _robot_spec(actuator: str, spread_m: float, spread_rad: float) -> dict[str, Any]:
    if actuator not in ("wrench", "nozzles"):
        raise ValueError(f"actuator must be 'wrench' or 'nozzles', got {actuator!r}")
    return {
        "bodies": ["robot"],
        "actuator": actuator,
        "start_spread_m": [_in_range("spread_m", spread_m, 0, 100)] * 3,
        "start_spread_rad": _in_range("spread_rad", spread_rad, 0, math.pi),
    }


def _in_range(name: str, value: float, low: float, high: float) -> float:
    if not (isinstance(value, numbers.Real) and low <= value <= high):
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, got {value!r}")
    return value
