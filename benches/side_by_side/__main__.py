"""Runs each peer beside Lodestone on the same work, checks that they agree, and prints the ratios."""

import argparse
import os
import platform
import re
import tempfile
from importlib.metadata import version
from pathlib import Path

from . import ball, chains, coils, contact, footprint, magnets, real_time, scaling, tumbling

PARTS = {
    "coils": coils.lines,
    "magnets": magnets.lines,
    "tumbling": tumbling.lines,
    "chains": chains.lines,
    "ball": ball.lines,
    "contact": contact.lines,
    "rings": real_time.rings,
    "ros": real_time.ros,
    "swarm": real_time.swarm,
    "capture": real_time.capture,
    "sweep": real_time.sweep,
    "scaling": scaling.lines,
    "footprint": footprint.lines,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} [default: all]")
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"unknown part {unknown.pop()!r}")
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    peers = ", ".join(f"{name} {version(name)}" for name in ("mujoco", "pin", "bsk", "magpylib"))
    print(f"{len(os.sched_getaffinity(0))} cores of {processor[0]}; {peers}\n")
    print("| Work | Ours | Against | Result |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for part in parts:
            for line in PARTS[part]():
                print(line, flush=True)


main()
