"""How much longer ten times the work takes."""

from collections.abc import Callable, Iterator

from . import real_time, tumbling
from .line import Line, duration
from .timing import Scenario, cost, flight


def solid_bodies(count: int) -> Scenario:
    return {"bodies": {name: body | {"collide": True} for name, body in tumbling.scenario(count)["bodies"].items()}}


def chain(links: int) -> Scenario:
    return {"bodies": {"chain": {"model": "chain", "xacro_args": {"links": links}}}}


def resting_balls(count: int) -> Scenario:
    ball = {"shape": {"sphere": 0.05}, "mass_kg": 1}
    balls = {f"b{index}": ball | {"position_m": [index % 30 * 0.2, index // 30 * 0.2, -0.1]} for index in range(count)}
    floor = {"shape": {"box": [20, 20, 0.1]}, "fixed": True}
    return {"environment": {"gravity_m_s2": [0, 0, 9.81]}, "bodies": balls | {"floor": floor}}


def sweep_s(cases: int) -> float:
    return cost("lodestone", "sweep", "iss_dock", f"--set=draws={cases}", "--out=study", "--force", runs=1).cpu_s


def lines() -> Iterator[Line]:
    jobs: list[tuple[str, int, Callable[[int], float]]] = [
        ("solid bodies", 100, lambda count: flight(solid_bodies(count), 30, "--no-record", runs=3).cpu_s),
        ("links", 20, lambda links: flight(chain(links), 30, "--no-record", runs=3).cpu_s),
        ("resting contacts", 50, lambda count: flight(resting_balls(count), 3, "--no-record", runs=3).cpu_s),
        ("seconds, recorded", 200, lambda duration_s: flight(real_time.RINGS, duration_s, runs=2).cpu_s),
        ("cases", 10, sweep_s),
    ]
    for label, base_size, taken_s in jobs:
        few_s = taken_s(base_size)
        many_s = taken_s(10 * base_size)
        against = f"{base_size}: {duration(few_s)}"
        yield Line(f"{10 * base_size:,} {label}", duration(many_s), against, many_s / few_s)
