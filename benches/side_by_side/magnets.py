"""The loads between polygons and between finite magnets, against magpylib's `getFT`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import magpylib
import numpy as np
from lodestone import Coil, Magnet, couple
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from .line import Line, against_peer, require
from .timing import Array, best_s

POSES = 40
TOLERANCE = 1e-4
REMANENCE_T = 1.3
MU_0 = 4e-7 * np.pi
# Each shape fits in a ball of this radius. Near poses leave a gap of a tenth to a half of it between two balls.
RADIUS_M = 0.01
DISTANCES_M = {"near": (0.021, 0.025), "far": (0.05, 0.2)}
GAUSS_NODES = 48
MAX_CELLS = 10_000


@dataclass
class Shape:
    """One part, as each program has it. `forces` gives the force at each node over it, from the field there."""

    ours: Coil | Magnet
    theirs: Any
    nodes_m: Array
    forces: Callable[[Array], Array]


def gauss_nodes(start: float, end: float) -> tuple[Array, Array]:
    places, weights = np.polynomial.legendre.leggauss(GAUSS_NODES)
    return start + (end - start) * (places + 1) / 2, weights * (end - start) / 2


def pentagon() -> Shape:
    angles = np.array([0.0, 1.1, 2.6, 3.6, 5.0, 0.0])
    corners = RADIUS_M * np.column_stack([np.zeros(6), np.cos(angles), np.sin(angles)])
    shares, weights = gauss_nodes(0, 1)
    sides = np.diff(corners, axis=0)[:, None]
    nodes_m = (corners[:-1, None] + sides * shares[:, None]).reshape(-1, 3)
    elements_m = (sides * weights[:, None]).reshape(-1, 3)
    theirs = magpylib.current.Polyline(current=1, vertices=corners)
    return Shape(Coil(polygon_m=corners[:, 1:], turns=1), theirs, nodes_m, partial(np.cross, elements_m))


def with_poles(ours: Magnet, theirs: Any, face_nodes_m: Array, areas_m2: Array) -> Shape:
    """Return a magnet whose load is that on the magnetic charge of two faces: the one given, and its opposite."""
    charges = np.concatenate([areas_m2, -areas_m2])[:, None] * REMANENCE_T / MU_0
    return Shape(ours, theirs, np.vstack([face_nodes_m, -face_nodes_m]), partial(np.multiply, charges))


def box() -> Shape:
    edges_m = [0.014, 0.011, 0.009]
    (x, x_weights), (y, y_weights) = (gauss_nodes(-edge / 2, edge / 2) for edge in edges_m[:2])
    face_m = np.stack(np.meshgrid(x, y, edges_m[2] / 2, indexing="ij"), axis=-1).reshape(-1, 3)
    theirs = magpylib.magnet.Cuboid(dimension=edges_m, polarization=[0, 0, REMANENCE_T])
    ours = Magnet(axis=[0, 0, 1], box=edges_m, remanence_t=REMANENCE_T)
    return with_poles(ours, theirs, face_m, np.outer(x_weights, y_weights).ravel())


def cylinder() -> Shape:
    radius_m, length_m = 0.009, 0.008
    radii_m, weights = gauss_nodes(0, radius_m)
    turns = np.exp(2j * np.pi * np.arange(2 * GAUSS_NODES) / (2 * GAUSS_NODES))
    places_m = np.outer(radii_m, turns).ravel()
    face_m = np.column_stack([places_m.real, places_m.imag, np.full(len(places_m), length_m / 2)])
    theirs = magpylib.magnet.Cylinder(dimension=[2 * radius_m, length_m], polarization=[0, 0, REMANENCE_T])
    ours = Magnet(axis=[0, 0, 1], cylinder=[radius_m, length_m], remanence_t=REMANENCE_T)
    return with_poles(ours, theirs, face_m, np.repeat(weights * radii_m * np.pi / GAUSS_NODES, len(turns)))


def converged_load(shape: Shape, centre_m: Array, rotation: Rotation) -> Array:
    """Return the force and the torque on a copy of the shape, from magpylib's field on many Gauss nodes."""
    field_t = shape.theirs.getB(centre_m + rotation.apply(shape.nodes_m))
    forces = shape.forces(rotation.inv().apply(field_t))
    return np.concatenate([rotation.apply(forces.sum(0)), rotation.apply(np.cross(shape.nodes_m, forces).sum(0))])


def errors(force: Array, torque: Array, exact: Array) -> Array:
    """Return each pose's relative error. A torque counts as a force at the distance of the radius."""
    scale = np.repeat([1, 1 / RADIUS_M], 3)
    found = np.hstack([force.reshape(-1, 3), torque.reshape(-1, 3)])
    return np.asarray(np.linalg.norm((found - exact) * scale, axis=1) / np.linalg.norm(exact * scale, axis=1))


def time_of_magpylib_s(shape: Shape, centres_m: Array, rotations: Rotation, exact: Array) -> float:
    """Return the time for all the poses, if each is given about the fewest cells that are enough for it."""
    total_s = 0.0
    remaining = np.arange(len(exact))
    cells = 5

    def loads_call(poses: NDArray[np.intp]) -> Callable[[], tuple[Array, Array]]:
        target = shape.theirs.copy(position=centres_m[poses], orientation=rotations[poses])
        return partial(magpylib.getFT, shape.theirs, target, meshing=cells, pivot=centres_m[poses][None], eps=1e-7)

    while len(remaining):
        # A pose that needs more than the most cells is timed with those, which favours magpylib.
        is_enough = (errors(*loads_call(remaining)(), exact[remaining]) <= TOLERANCE) | (cells > MAX_CELLS)
        if is_enough.any():
            total_s += best_s(loads_call(remaining[is_enough]), 2)
        remaining = remaining[~is_enough]
        cells *= 2
    return total_s


def lines() -> Iterator[Line]:
    rng = np.random.default_rng(1)
    for name, shape in [("pentagons", pentagon()), ("box magnets", box()), ("cylinder magnets", cylinder())]:
        for range_name, distances_m in DISTANCES_M.items():
            centres_m = Rotation.random(POSES, rng).apply([1, 0, 0]) * rng.uniform(*distances_m, (POSES, 1))
            rotations = Rotation.random(POSES, rng)
            exact = np.array([converged_load(shape, *pose) for pose in zip(centres_m, rotations, strict=True)])
            placed = replace(shape.ours, position=centres_m, orientation=rotations.as_quat())
            ours = partial(couple, shape.ours, placed, tolerance=TOLERANCE)
            worst = errors(*ours()[:2], exact).max()
            require(worst <= TOLERANCE, f"the loads of {name} differ from magpylib's by {worst:.1e}")
            theirs_s = time_of_magpylib_s(shape, centres_m, rotations, exact)
            work = f"Two {name}, {range_name}; {worst:.0e} off"
            yield against_peer(work, best_s(ours) / POSES, "magpylib", theirs_s / POSES)
