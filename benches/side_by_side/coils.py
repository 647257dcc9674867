"""The load between two RINGS coils, against magpylib's field on trapezoid nodes."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from magpylib.core import current_circle_Hfield

from .line import Line, against_peer, require
from .timing import Array, best_s, kernel

POSES = 4000
RADIUS_M = 0.35
TURNS = 100
MU_0 = 4e-7 * np.pi


def nodes(centres: Array, axes: Array, count: int) -> tuple[Array, Array, Array]:
    """Return the quadrature nodes of each coil: positions, arms from its centre, and wire elements."""
    first = np.cross(axes, [0.3, -0.5, 0.81])
    first *= RADIUS_M / np.linalg.norm(first, axis=1, keepdims=True)
    angles = np.arange(count)[:, None] * 2 * np.pi / count
    arms = first[:, None] * np.cos(angles) + np.cross(axes, first)[:, None] * np.sin(angles)
    return centres[:, None] + arms, arms, np.cross(axes[:, None], arms) * 2 * np.pi / count


def arguments(points: Array) -> list[Array]:
    """Return magpylib's arguments for the field at these points. The source coil lies about z at the origin."""
    flat = points.reshape(-1, 3)
    return [np.full(len(flat), RADIUS_M), np.hypot(flat[:, 0], flat[:, 1]), flat[:, 2].copy(), np.ones(len(flat))]


def loads(centres: Array, axes: Array, count: int) -> Array:
    """Return the force and torque on each coil, from magpylib's field at `count` nodes."""
    points, arms, wire = nodes(centres, axes, count)
    field_arguments = arguments(points)
    radial, _, axial = current_circle_Hfield(*field_arguments)
    field = np.column_stack([points.reshape(-1, 3)[:, :2] * (radial / field_arguments[1])[:, None], axial])
    forces = np.cross(wire, field.reshape(wire.shape)) * MU_0 * TURNS**2
    return np.hstack([forces.sum(1), np.cross(arms, forces).sum(1)])


def errors(found: Array, exact: Array) -> Array:
    """Return, for each pose, the greater of the force's and the torque's relative error."""
    error, size = (np.linalg.norm(load.reshape(-1, 2, 3), axis=2) for load in (found - exact, exact))
    return np.asarray((error / size).max(1))


def field_in_batches(batches: list[list[Array]]) -> None:
    for batch in batches:
        current_circle_Hfield(*batch)


def lines() -> Iterator[Line]:
    rng = np.random.default_rng(1)
    directions, axes = (
        vectors / np.linalg.norm(vectors, axis=1, keepdims=True) for vectors in rng.normal(size=(2, POSES, 3))
    )
    centres = directions * rng.uniform(0.75, 3, (POSES, 1))
    exact = loads(centres, axes, 400)
    for tolerance in (1e-6, 1e-9):
        # The peer is given the fewest nodes that are enough for each pose, and only its field is timed.
        remaining = np.arange(POSES)
        points = []
        for count in range(3, 400):
            is_enough = errors(loads(centres[remaining], axes[remaining], count), exact[remaining]) <= tolerance
            points.append(nodes(centres[remaining[is_enough]], axes[remaining[is_enough]], count)[0].reshape(-1, 3))
            if not len(remaining := remaining[~is_enough]):
                break
        all_points = np.concatenate(points)
        splits = ([arguments(chunk) for chunk in np.array_split(all_points, parts)] for parts in (1, 4, 16))
        theirs_s = min(best_s(partial(field_in_batches, batches), 15) for batches in splits)
        peer = f"magpylib, {len(all_points) / POSES:.0f} nodes"
        for name, mode in [("batch", "batched"), ("coils", "one at a time")]:
            ours_s, found = kernel(name, tolerance, np.hstack([centres, axes]), 200)
            worst = errors(found.reshape(-1, 6), exact).max()
            require(worst <= tolerance, f"the loads differ from magpylib's by {worst:.1e}")
            work = f"Exact coil pair, at {tolerance:.0e}, {mode}"
            yield against_peer(work, ours_s / POSES, peer, theirs_s / POSES)
