"""Fly the experiments of the thesis as separate ROS 2 nodes, print the results, and plot them."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import thesis_figures

SCENARIOS = [
    "in_home_stock",
    "in_home_rings",
    "in_home_coils",
    "torque_stock",
    "torque_rings",
    "torque_coils",
    "torque_hinge",
    "one_newton",
]
OUT = Path("runs", "demo")
HEADINGS = ["Scenario", "Quantity", "Result", "Expected", ""]


def fly(scenario: str) -> Any:
    """Fly a scenario as ROS 2 nodes, and return the run's summary."""
    out = OUT / scenario
    summary = out / "summary.json"
    summary.unlink(missing_ok=True)
    command = ["lodestone", "up", scenario, "--speed", "max", "--out", str(out), "--force"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as up:
        try:
            up.wait()
        except KeyboardInterrupt:
            # The nodes had the same Ctrl-C, and are closing their bag.
            up.wait()
            sys.exit(130)
    if not summary.exists():
        sys.exit(up.returncode or 1)
    return json.loads(summary.read_text(encoding="utf-8"))


def rows(summary: Any) -> list[list[str]]:
    """Return a run's rows of the table: one for each goal, and one for each expectation."""
    lines = [
        [
            f"time_s when {goal['body']} arrives",
            f"{goal['ended_s']:.3f}",
            "",
            "ok" if goal["response"] > 0 else "FAILED",
        ]
        for goal in summary["goals"]
    ]
    for verdict in summary["expectations"]:
        value = "never" if verdict["value"] is None else f"{verdict['value']:.6f}"
        lines.append([verdict["what"], value, verdict["wanted"], "ok" if verdict["met"] else "FAILED"])
    return [[summary["scenario"] if index == 0 else "", *line] for index, line in enumerate(lines)]


def write_report() -> Path:
    """Write the report with the thesis's figures, and return its path."""
    figures = OUT / "figures.json"
    report = OUT / "report.html"
    figures.write_text(json.dumps(thesis_figures.figures()), encoding="utf-8")
    command = ["lodestone", "report", *(OUT / scenario for scenario in SCENARIOS), "--figures", figures, "-o", report]
    if status := subprocess.run([str(word) for word in command], stdout=subprocess.DEVNULL, check=False).returncode:
        sys.exit(status)
    return report


def main() -> int:
    summaries = [fly(scenario) for scenario in SCENARIOS]
    table = [HEADINGS, *(row for summary in summaries for row in rows(summary))]
    widths = [max(len(cell) for cell in column) for column in zip(*table, strict=True)]
    print()
    for row in table:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    print(f"\nEach run's bag, summary and report are in {OUT}/. docs/thesis.md sets them beside the paper's results.")
    print(f"Watch one in 3D:     install/bin/lodestone view {OUT / 'in_home_coils'}")
    print(f"The thesis's plots:  {write_report().resolve()}")
    return 0 if all(summary["status"] == "done" for summary in summaries) else 1


if __name__ == "__main__":
    sys.exit(main())
