"""Writes the drogue of `drogue.yaml` as a binary STL file, with about as many triangles as you ask for.

For example: python3 examples/drogue_mesh.py 50000 fine.stl
"""

import argparse
import math
import struct
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

Point = tuple[float, float, float]

# The section that is turned about the z axis, as radii and heights in metres. It runs from the middle of the floor up
# the bore and the cone, over the rim, and down the outside.
SECTION = [(0.0, -0.2), (0.025, -0.2), (0.025, -0.15), (0.15, 0.0), (0.16, 0.0), (0.16, -0.21), (0.0, -0.21)]
TRIANGLES_PER_SIDE = 2 * (len(SECTION) - 2)


def triangles(sides: int) -> Iterator[tuple[Point, Point, Point]]:
    """Yield the corners of each triangle, anticlockwise from outside."""

    def corner(radius_m: float, height_m: float, side: int) -> Point:
        angle_rad = math.tau * (side % sides) / sides
        return radius_m * math.cos(angle_rad), radius_m * math.sin(angle_rad), height_m

    for start, end in pairwise(SECTION):
        for side in range(sides):
            if end[0] > 0:
                yield corner(*start, side), corner(*end, side), corner(*end, side + 1)
            if start[0] > 0:
                yield corner(*start, side), corner(*end, side + 1), corner(*start, side + 1)


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the example's drogue as an STL file.")
    parser.add_argument("triangles", type=int, help="about how many triangles it should have")
    parser.add_argument("file", type=Path)
    arguments = parser.parse_args()
    sides = max(3, round(arguments.triangles / TRIANGLES_PER_SIDE))
    # A record is a normal, which readers work out for themselves, three corners, and two unused bytes.
    records = [struct.pack("<12x9f2x", *a, *b, *c) for a, b, c in triangles(sides)]
    header = b"The drogue of Lodestone's example, in metres".ljust(80) + struct.pack("<I", len(records))
    arguments.file.write_bytes(header + b"".join(records))


if __name__ == "__main__":
    main()
