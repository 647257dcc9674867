"""Force, torque, inductance and field of circular coils, for many poses in one call."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core

Array = NDArray[np.float64]
Model = Literal["exact", "dipole"]

MAX_POSES = 20_000_000


@dataclass(frozen=True)
class Coil:
    """One coil or many: the fields broadcast against each other, with 3 last for the vectors. The defaults are RINGS's.

    The current is right-handed about `axis`, which need not be a unit vector.
    """

    position: ArrayLike = (0.0, 0.0, 0.0)
    axis: ArrayLike = (1.0, 0.0, 0.0)
    current_a: ArrayLike = 1.0
    radius_m: ArrayLike = 0.35
    turns: ArrayLike = 100.0
    winding_radius_m: ArrayLike = 0.0


class Coupling(NamedTuple):
    """The force in N and the torque in N·m on the second coil, about its centre; and the mutual inductance in H."""

    force: Array
    torque: Array
    inductance: Array


def couple(a: Coil, b: Coil, *, model: Model = "exact", tolerance: float = 1e-9) -> Coupling:
    """Return the load on `b` from `a`, for every pose. `tolerance` is the exact model's relative error."""
    rows, shape = _broadcast_rows({**_coil_columns("a", a), **_coil_columns("b", b)})
    results = _core.couple_rows(rows, model, tolerance).reshape(*shape, 7)
    return Coupling(results[..., :3], results[..., 3:6], results[..., 6])


def field(coil: Coil, points: ArrayLike, *, model: Model = "exact") -> Array:
    """Return the flux density in tesla at `points`, whose last axis is x, y, z."""
    columns = _coil_columns("coil", coil)
    columns["points"] = _float_array("points", points, is_vector=True)
    rows, shape = _broadcast_rows(columns)
    return _core.field_rows(rows, model).reshape(*shape, 3)


def _float_array(name: str, value: ArrayLike, is_vector: bool) -> Array:
    """Return the value as floats. Scalars gain a last axis of length 1."""
    try:
        array = np.asarray(value).astype(np.float64, casting="same_kind", copy=False)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be an array of real numbers, got {value!r:.80}") from None
    if is_vector and array.shape[-1:] != (3,):
        raise ValueError(f"{name} must have 3 numbers along its last axis, got the shape {array.shape}")
    return array if is_vector else array[..., None]


def _coil_columns(name: str, coil: Coil) -> dict[str, Array]:
    if not isinstance(coil, Coil):
        raise TypeError(f"{name} must be a Coil, got {coil!r:.80}")
    columns = {}
    for key, value in vars(coil).items():
        path = f"{name}.{key}"
        columns[path] = _float_array(path, value, is_vector=key in ("position", "axis"))
    return columns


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
        if not np.isfinite(part).all():
            raise ValueError(f"{name} must be finite, got {part[~np.isfinite(part)][0]}")
    rows = np.concatenate([np.broadcast_to(part, (*shape, part.shape[-1])) for part in parts.values()], axis=-1)
    return np.ascontiguousarray(rows.reshape(-1, rows.shape[-1])), shape
