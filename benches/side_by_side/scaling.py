"""How much longer ten times the work takes."""

from collections.abc import Callable, Iterator

from . import real_time, tumbling
from .line import Line, duration
from .timing import Scenario, cost, flight

# Ten, and a half more for caches that the larger job outgrows.
LINEAR = 15


def solid_bodies(count: int) -> Scenario:
    return {"bodies": {name: own | {"collide": True} for name, own in tumbling.scenario(count)["bodies"].items()}}


def chain(links: int) -> Scenario:
    return {"bodies": {"chain": {"model": "chain", "xacro_args": {"links": links}}}}


def resting_balls(count: int) -> Scenario:
    ball = {"shape": {"sphere": 0.05}, "mass_kg": 1}
    balls = {f"b{own}": ball | {"position_m": [own % 30 * 0.2, own // 30 * 0.2, -0.1]} for own in range(count)}
    floor = {"shape": {"box": [20, 20, 0.1]}, "fixed": True}
    return {"environment": {"gravity_m_s2": [0, 0, 9.81]}, "bodies": balls | {"floor": floor}}


def sweep_s(cases: int) -> float:
    return cost("lodestone", "sweep", "iss_dock", f"--set=draws={cases}", "--out=study", "--force", runs=1).cpu_s


def lines() -> Iterator[Line]:
    jobs: list[tuple[str, int, Callable[[int], float]]] = [
        ("solid bodies", 100, lambda own: flight(solid_bodies(own), 30, "--no-record", runs=3).cpu_s),
        ("links", 20, lambda own: flight(chain(own), 30, "--no-record", runs=3).cpu_s),
        ("resting contacts", 50, lambda own: flight(resting_balls(own), 3, "--no-record", runs=3).cpu_s),
        ("seconds, recorded", 200, lambda own: flight(real_time.RINGS, own, runs=2).cpu_s),
        ("cases", 10, sweep_s),
    ]
    for what, usual, taken_s in jobs:
        few_s, many_s = taken_s(usual), taken_s(10 * usual)
        against = f"{usual}: {duration(few_s)}"
        yield Line(f"{10 * usual:,} {what}", duration(many_s), against, many_s / few_s, LINEAR, is_ceiling=True)
