"""Force, torque, inductance and field of coils, magnets, iron and conductors, for many poses in one call."""

import json
import math
from typing import Any, Literal, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from .parts import Coil, Conductor, IronRod, Magnet, Part, Source

Array = NDArray[np.float64]
Model = Literal["exact", "dipole"]

MAX_POSES = 20_000_000
# The numbers that a row has for each part, in order. Only plain circular coils have no orientation there.
_CIRCLE_COLUMNS = ("position", "axis", "current_a", "radius_m", "turns", "winding_radius_m")
_VECTOR_LENGTHS = {"position": 3, "axis": 3, "orientation": 4, "points": 3}


class Coupling(NamedTuple):
    """The force in N and the torque in N·m on the second part, about its centre; and the mutual inductance in H.

    For a rod or a conductor, `inductance` is what it adds to that of the first part. For a conductor it is complex, so
    that the added impedance is 2πi·frequency_hz·inductance.
    """

    force: Array
    torque: Array
    inductance: NDArray[Any]


class CouplingWithJacobians(NamedTuple):
    """A `Coupling`, and the derivatives of its force and torque, which are the six rows of each.

    The columns of `by_pose_a` and `by_pose_b` are that part's position, and then a small turn about its centre in world
    axes. Those of `by_current` are the current in `a` and that in `b`.
    """

    force: Array
    torque: Array
    inductance: NDArray[Any]
    by_pose_a: Array
    by_pose_b: Array
    by_current: Array


@overload
def couple(
    a: Source,
    b: Part,
    *,
    model: Model = ...,
    tolerance: float = ...,
    frequency_hz: float = ...,
    jacobians: Literal[False] = ...,
) -> Coupling: ...


@overload
def couple(
    a: Source,
    b: Part,
    *,
    model: Model = ...,
    tolerance: float = ...,
    frequency_hz: float = ...,
    jacobians: Literal[True],
) -> CouplingWithJacobians: ...


def couple(
    a: Source,
    b: Part,
    *,
    model: Model = "exact",
    tolerance: float = 1e-9,
    frequency_hz: float = 0.0,
    jacobians: bool = False,
) -> Coupling | CouplingWithJacobians:
    """Return the mean load on `b` from `a`, for every pose. `tolerance` is the exact model's relative error.

    With `frequency_hz` the currents are RMS values, in phase. The parts are at rest.
    """
    _check_type("a", a, (Coil, Magnet))
    _check_type("b", b, (Coil, Magnet, IronRod, Conductor))
    if _is_plain_circle(a) and _is_plain_circle(b) and frequency_hz == 0 and not jacobians:
        rows, shape = _broadcast_rows({**_circle_columns("a", a), **_circle_columns("b", b)})
        results = _core.couple_rows(rows, model, tolerance).reshape(*shape, 7)
        return Coupling(results[..., :3], results[..., 3:6], results[..., 6])

    columns = {**_part_columns("a", a), **_part_columns("b", b)}
    rows, shape = _broadcast_rows(columns)
    parts = _core.Parts([_keys("a", a), _keys("b", b)], model, frequency_hz)
    results = parts.couple(rows, tolerance, jacobians)
    results = results.reshape(*shape, results.shape[-1])
    inductance: NDArray[Any] = results[..., 6]
    if isinstance(b, Conductor):
        inductance = inductance - 1j * results[..., 7] / (2 * math.pi * frequency_hz or 1.0)
    coupling = Coupling(results[..., :3], results[..., 3:6], inductance)
    if not jacobians:
        return coupling
    by_pose_b = results[..., 8:44].reshape(*shape, 6, 6)
    by_pose_a = _by_pose_of_a(coupling, by_pose_b, columns["b.position"] - columns["a.position"])
    return CouplingWithJacobians(*coupling, by_pose_a, by_pose_b, results[..., 44:].reshape(*shape, 6, 2))


def field(
    coil: Part, points: ArrayLike, *, model: Model = "exact", source: Source | None = None, frequency_hz: float = 0.0
) -> NDArray[Any]:
    """Return a part's flux density in tesla at `points`, whose last axis is x, y, z.

    A rod or a conductor needs the `source` that magnetises it, and gives only the field that it adds. That of a
    conductor is a complex RMS phasor.
    """
    _check_type("coil", coil, (Coil, Magnet, IronRod, Conductor))
    if isinstance(coil, IronRod | Conductor):
        _check_type("source", source, (Coil, Magnet))
    elif source is not None:
        raise ValueError("source is for a rod or a conductor; a coil or a magnet has a field of its own")
    point_columns = {"points": _float_array("points", points)}
    if _is_plain_circle(coil) and frequency_hz == 0:
        rows, shape = _broadcast_rows({**_circle_columns("coil", coil), **point_columns})
        return _core.field_rows(rows, model).reshape(*shape, 3)

    own_columns = _part_columns("coil", coil)
    own_keys = _keys("coil", coil)
    rows, shape = _broadcast_rows({**_part_columns("source", source or coil), **own_columns, **point_columns})
    parts = _core.Parts([_keys("source", source) if source else own_keys, own_keys], model, frequency_hz)
    results = parts.field(rows).reshape(*shape, 6)
    return results[..., :3] + 1j * results[..., 3:] if isinstance(coil, Conductor) else results[..., :3]


def _by_pose_of_a(coupling: Coupling, by_pose_b: Array, offset: Array) -> Array:
    """Moving `a` is moving both parts together, which only turns the load, and then moving `b` back."""

    def cross_matrix(vector: Array) -> Array:
        return np.cross(np.eye(3), vector[..., None, :])

    by_position = by_pose_b[..., :3]
    turned_load = -np.concatenate([cross_matrix(coupling.force), cross_matrix(coupling.torque)], axis=-2)
    by_turn = turned_load - by_pose_b[..., 3:] + by_position @ cross_matrix(offset)
    return np.concatenate([-by_position, by_turn], axis=-1)


def _check_type(name: str, part: object, kinds: tuple[type, ...]) -> None:
    if not isinstance(part, kinds):
        raise TypeError(f"{name} must be a {' or '.join(kind.__name__ for kind in kinds)}, got {part!r:.80}")


def _has_circle_size(part: Part) -> bool:
    """Return whether the part is a circular coil that its three broadcast sizes describe."""
    return isinstance(part, Coil) and all(
        value is None for value in (part.rectangle_m, part.polygon_m, part.pitch_m, part.section_m)
    )


def _is_plain_circle(part: Part) -> bool:
    return _has_circle_size(part) and part.orientation is None


def _has_own_axes(part: Part) -> bool:
    """Return whether the part is a magnet that its `axis` does not turn."""
    return isinstance(part, Magnet) and (part.box is not None or part.moment_a_m2 is not None)


def _keys(name: str, part: Part) -> tuple[str, str | None]:
    """Return the name, and as JSON the keys that give the part's shape. They are None if each row has its size."""
    if _has_circle_size(part):
        return name, None
    keys = {}
    for key, value in vars(part).items():
        is_default = isinstance(part, Coil | Magnet) and value is getattr(type(part), key)
        if key == "axis":
            is_wanted = _has_own_axes(part) and not is_default
        elif key == "radius_m" and isinstance(part, Coil):
            is_wanted = not is_default or (part.rectangle_m is None and part.polygon_m is None)
        else:
            is_wanted = value is not None and key not in ("position", "orientation", "current_a")
        if is_wanted:
            numbers = _finite(f"{name}.{key}", _real_array(f"{name}.{key}", value))
            keys[key] = value if isinstance(value, int) else numbers.tolist()
    return name, json.dumps(keys)


def _real_array(name: str, value: ArrayLike) -> Array:
    try:
        return np.asarray(value).astype(np.float64, casting="same_kind", copy=False)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be an array of real numbers, got {value!r:.80}") from None


def _finite(name: str, array: Array) -> Array:
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, got {array[~np.isfinite(array)][0]}")
    return array


def _float_array(name: str, value: ArrayLike) -> Array:
    """Return the value as floats. Scalars gain a last axis of length 1."""
    array = _real_array(name, value)
    length = _VECTOR_LENGTHS.get(name.rpartition(".")[2])
    if length is None:
        return array[..., None]
    if array.shape[-1:] != (length,):
        raise ValueError(f"{name} must have {length} numbers along its last axis, got the shape {array.shape}")
    return array


def _circle_columns(name: str, coil: Part) -> dict[str, Array]:
    return {f"{name}.{key}": _float_array(f"{name}.{key}", getattr(coil, key)) for key in _CIRCLE_COLUMNS}


def _part_columns(name: str, part: Part) -> dict[str, Array]:
    """Return the columns of a circular coil, with defaults for those that the part lacks, and an orientation."""
    placed = part
    if not _has_circle_size(part):
        axis = Coil.axis if _has_own_axes(part) else part.axis
        placed = Coil(part.position, axis, part.current_a if isinstance(part, Coil) else 1.0)
    orientation = (0.0, 0.0, 0.0, 1.0) if part.orientation is None else part.orientation
    return {**_circle_columns(name, placed), f"{name}.orientation": _float_array(f"{name}.orientation", orientation)}


def _broadcast_rows(parts: dict[str, Array]) -> tuple[Array, tuple[int, ...]]:
    """Return one row of numbers for each pose, and the shape that the poses broadcast to."""
    try:
        shape = np.broadcast_shapes(*(part.shape[:-1] for part in parts.values()))
    except ValueError:
        shapes = ", ".join(f"{name} has {part.shape[:-1]}" for name, part in parts.items() if part.ndim > 1)
        raise ValueError(f"the numbers of poses do not broadcast: {shapes}") from None
    if math.prod(shape) > MAX_POSES:
        raise ValueError(f"one call takes at most {MAX_POSES} poses, got {math.prod(shape)}")
    for name, part in parts.items():
        _finite(name, part)
    rows = np.concatenate([np.broadcast_to(part, (*shape, part.shape[-1])) for part in parts.values()], axis=-1)
    return np.ascontiguousarray(rows.reshape(-1, rows.shape[-1])), shape
