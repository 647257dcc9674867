"""The parts that make or answer a magnetic field. Their fields are the keys that they have in a scenario.

A part stands for many at once: `position`, `axis`, `orientation` and a coil's `current_a` broadcast against each other,
with the numbers of one vector along the last axis. So does the size of a plain circular coil. `axis` need not be a unit
vector, and `orientation` is a further turn, as x, y, z, w.
"""

from dataclasses import KW_ONLY, dataclass

from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Coil:
    """A coil whose current is right-handed about `axis`. The defaults are RINGS's.

    It is a circle of `radius_m`, unless it is given `rectangle_m` or `polygon_m`.
    """

    position: ArrayLike = (0.0, 0.0, 0.0)
    axis: ArrayLike = (1.0, 0.0, 0.0)
    current_a: ArrayLike = 1.0
    radius_m: ArrayLike = 0.35
    turns: ArrayLike = 100.0
    winding_radius_m: ArrayLike = 0.0
    _: KW_ONLY
    orientation: ArrayLike | None = None
    rectangle_m: ArrayLike | None = None
    polygon_m: ArrayLike | None = None
    pitch_m: float | None = None
    section_m: ArrayLike | None = None


@dataclass(frozen=True)
class Magnet:
    """A `cylinder`, a `ring` or a `box` that is magnetised along `axis`, or a point dipole of `moment_a_m2`.

    A box keeps its edges along x, y and z whatever its `axis`, of which it has only one. `orientation` turns it.
    """

    position: ArrayLike = (0.0, 0.0, 0.0)
    axis: ArrayLike = (1.0, 0.0, 0.0)
    _: KW_ONLY
    orientation: ArrayLike | None = None
    cylinder: ArrayLike | None = None
    ring: ArrayLike | None = None
    box: ArrayLike | None = None
    remanence_t: float | None = None
    moment_a_m2: ArrayLike | None = None


@dataclass(frozen=True)
class IronRod:
    """A rod of soft iron along `axis`. `cylinder` is its radius and its length."""

    position: ArrayLike = (0.0, 0.0, 0.0)
    axis: ArrayLike = (1.0, 0.0, 0.0)
    _: KW_ONLY
    cylinder: ArrayLike
    relative_permeability: float
    saturation_t: float
    demagnetising_factor: float | None = None
    orientation: ArrayLike | None = None


@dataclass(frozen=True)
class Conductor:
    """A metal wall that carries eddy currents: a `sphere`, a `tube`, a `cylinder`, a `disc` or a `plate`."""

    position: ArrayLike = (0.0, 0.0, 0.0)
    axis: ArrayLike = (1.0, 0.0, 0.0)
    _: KW_ONLY
    thickness_m: float
    conductivity_s_m: float
    orientation: ArrayLike | None = None
    sphere: float | None = None
    tube: ArrayLike | None = None
    cylinder: ArrayLike | None = None
    disc: float | None = None
    hole_radius_m: float | None = None
    plate: ArrayLike | None = None
    resolution_m: float | None = None
    layers: int | None = None


Source = Coil | Magnet
Part = Coil | Magnet | IronRod | Conductor
