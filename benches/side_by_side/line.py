"""A row of the table."""

from dataclasses import dataclass


@dataclass
class Line:
    work: str
    ours: str
    against: str
    result: float
    goal: float | None = None
    unit: str = "×"
    is_ceiling: bool = False

    def __str__(self) -> str:
        goal = ""
        if self.goal is not None:
            is_met = self.result <= self.goal if self.is_ceiling else self.result >= self.goal
            goal = f"{'under ' * self.is_ceiling}{self.goal:,g}{self.unit}{'' if is_met else ', **not reached**'}"
        return f"| {self.work} | {self.ours} | {self.against} | {rounded(self.result)}{self.unit} | {goal} |"


def rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


def duration(seconds: float) -> str:
    unit, size = next((own for own in [("s", 1.0), ("ms", 1e-3)] if seconds >= own[1]), ("µs", 1e-6))
    return f"{rounded(seconds / size)} {unit}"


def against_peer(work: str, ours_s: float, peer: str, theirs_s: float, goal: float | None) -> Line:
    return Line(work, duration(ours_s), f"{peer}: {duration(theirs_s)}", theirs_s / ours_s, goal)


def require(holds: object, otherwise: str) -> None:
    """The time of a wrong answer means nothing."""
    if not holds:
        raise SystemExit(f"error: {otherwise}")
