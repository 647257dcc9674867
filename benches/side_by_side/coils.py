"""The load between two RINGS coils, against magpylib's field on trapezoid nodes."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from magpylib.core import current_circle_Hfield

from .line import Line, against_peer, require
from .timing import Array, best_s, kernel

POSES, RADIUS_M, TURNS = 4000, 0.35, 100
MU_0 = 4e-7 * np.pi


def nodes(centres: Array, axes: Array, count: int) -> tuple[Array, Array, Array]:
    """Their places, their arms from the centre, and their lengths of wire. The source lies about z at the origin."""
    first = np.cross(axes, [0.3, -0.5, 0.81])
    first *= RADIUS_M / np.linalg.norm(first, axis=1, keepdims=True)
    angles = np.arange(count)[:, None] * 2 * np.pi / count
    arms = first[:, None] * np.cos(angles) + np.cross(axes, first)[:, None] * np.sin(angles)
    return centres[:, None] + arms, arms, np.cross(axes[:, None], arms) * 2 * np.pi / count


def arguments(points: Array) -> list[Array]:
    flat = points.reshape(-1, 3)
    return [np.full(len(flat), RADIUS_M), np.hypot(flat[:, 0], flat[:, 1]), flat[:, 2].copy(), np.ones(len(flat))]


def loads(centres: Array, axes: Array, count: int) -> Array:
    points, arms, wire = nodes(centres, axes, count)
    given = arguments(points)
    radial, _, axial = current_circle_Hfield(*given)
    field = np.column_stack([points.reshape(-1, 3)[:, :2] * (radial / given[1])[:, None], axial])
    forces = np.cross(wire, field.reshape(wire.shape)) * MU_0 * TURNS**2
    return np.hstack([forces.sum(1), np.cross(arms, forces).sum(1)])


def errors(found: Array, exact: Array) -> Array:
    """The greater of the force's and the torque's, each against its own size."""
    wrong, size = (np.linalg.norm(own.reshape(-1, 2, 3), axis=2) for own in (found - exact, exact))
    return np.asarray((wrong / size).max(1))


def field_in_batches(batches: list[list[Array]]) -> None:
    for batch in batches:
        current_circle_Hfield(*batch)


def lines() -> Iterator[Line]:
    draws = np.random.default_rng(1)
    ways, axes = (own / np.linalg.norm(own, axis=1, keepdims=True) for own in draws.normal(size=(2, POSES, 3)))
    centres = ways * draws.uniform(0.75, 3, (POSES, 1))
    exact = loads(centres, axes, 400)
    for tolerance in (1e-6, 1e-9):
        # The peer is told the least number that is enough for each pose, and only its field is timed.
        left, points = np.arange(POSES), []
        for count in range(3, 400):
            is_enough = errors(loads(centres[left], axes[left], count), exact[left]) <= tolerance
            points.append(nodes(centres[left[is_enough]], axes[left[is_enough]], count)[0].reshape(-1, 3))
            if not len(left := left[~is_enough]):
                break
        every = np.concatenate(points)
        splits = ([arguments(own) for own in np.array_split(every, parts)] for parts in (1, 4, 16))
        theirs_s = min(best_s(partial(field_in_batches, batches), 15) for batches in splits)
        peer = f"magpylib, {len(every) / POSES:.0f} nodes"
        for name, way, goal in [("batch", "batched", 10), ("coils", "one at a time", None)]:
            ours_s, found = kernel(name, tolerance, np.hstack([centres, axes]), 200)
            worst = errors(found.reshape(-1, 6), exact).max()
            require(worst <= tolerance, f"the loads differ from magpylib's by {worst:.1e}")
            work = f"Exact coil pair, at {tolerance:.0e}, {way}"
            yield against_peer(work, ours_s / POSES, peer, theirs_s / POSES, goal)
