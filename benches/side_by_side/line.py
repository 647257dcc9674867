"""A row of the table."""

from dataclasses import dataclass


@dataclass
class Line:
    """One measurement: the work, our time, what it is compared with, and the result in `unit`."""

    work: str
    ours: str
    against: str
    result: float
    unit: str = "×"

    def __str__(self) -> str:
        return f"| {self.work} | {self.ours} | {self.against} | {rounded(self.result)}{self.unit} |"


def rounded(value: float) -> str:
    """Format a number to three significant figures."""
    return f"{float(f'{value:.3g}'):,g}"


def duration(seconds: float) -> str:
    """Format a time in the unit that suits it."""
    if seconds >= 1:
        return f"{rounded(seconds)} s"
    if seconds >= 1e-3:
        return f"{rounded(seconds / 1e-3)} ms"
    return f"{rounded(seconds / 1e-6)} µs"


def against_peer(work: str, ours_s: float, peer: str, theirs_s: float) -> Line:
    """Return a row that says how many times faster we are than a peer."""
    return Line(work, duration(ours_s), f"{peer}: {duration(theirs_s)}", theirs_s / ours_s)


def require(condition: object, message: str) -> None:
    """Exit with the message unless the condition holds. The time of a wrong answer means nothing."""
    if not condition:
        raise SystemExit(f"error: {message}")
