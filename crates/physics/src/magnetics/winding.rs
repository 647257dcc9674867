//! The current of a coil or a magnet that is not a plain circular loop.
//!
//! A winding is a set of strips, each of which is a closed path swept over a rectangular section. A
//! uniformly magnetised solid is a winding too: it has the field of a sheet of current round its
//! side. A winding's frame has its axis along x.

use super::coil::MU_0;
use crate::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::f64::consts::PI;

/// A magnet's sheets lie inside it by this share of its size, so that those of two magnets which
/// touch do not coincide.
const SHEET_SCALE: f64 = 1.0 - 1e-10;
/// Quadrature resolves a strip down to this share of its section or its radius.
const FINEST_SHARE_OF_SECTION: f64 = 0.08;

/// The shape of a coil's or a magnet's current.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Winding {
    /// The closed paths of the current.
    pub strips: SmallVec<[Strip; 1]>,
    /// The solid that the current stands for, if it is a magnet's.
    pub solid: Option<MagnetisedSolid>,
}

/// A closed path of current, spread evenly over a rectangular section. With no width it is a sheet,
/// and with no height either it is a filament.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strip {
    /// The line through the middle of the section.
    pub path: StripPath,
    /// The size of the section in the plane of the path.
    pub width_m: f64,
    /// The size of the section along the path's normal.
    pub height_m: f64,
    /// The ampere-turns in the strip, for each of the coil's.
    pub turns: f64,
}

/// The line through the middle of a strip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StripPath {
    /// A circle round the x axis, with its centre at the origin.
    Circle {
        /// The radius of the circle.
        radius_m: f64,
    },
    /// Straight sides, of which the last goes back to the first corner.
    Polygon {
        /// The corners, in the order in which the current passes them.
        corners: Vec<Corner>,
        /// The unit normal of the plane in which the strip has its width.
        normal: Vec3,
    },
}

/// One corner of a polygon.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Corner {
    /// The position of the corner.
    pub position_m: Vec3,
    /// How far the corner moves when both of its sides move outward by a unit of length.
    pub mitre: Vec3,
}

/// A solid with a uniform magnetisation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MagnetisedSolid {
    /// The solid's shape, which is centred on the origin.
    pub shape: SolidShape,
    /// The magnetic polarisation μ0·M.
    pub polarisation_t: Vec3,
}

/// The shape of a magnet.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SolidShape {
    /// A cylinder along x, with a bore if the inner radius is above zero.
    Ring {
        /// The radius of the outside.
        outer_radius_m: f64,
        /// The radius of the bore.
        inner_radius_m: f64,
        /// The length along x.
        length_m: f64,
    },
    /// A box.
    Box {
        /// The lengths of the edges along x, y and z.
        size_m: Vec3,
    },
}

impl Corner {
    /// Returns the corner of the path that runs `outward_m` outside this one.
    #[inline]
    pub(super) fn offset(&self, outward_m: f64) -> Vec3 {
        self.position_m + self.mitre * outward_m
    }
}

/// Returns the corners at the two ends of each side of a polygon.
pub(super) fn sides(corners: &[Corner]) -> impl Iterator<Item = [&Corner; 2]> {
    let ends = corners[1..].iter().chain(&corners[..1]);
    corners.iter().zip(ends).map(|(from, to)| [from, to])
}

impl StripPath {
    /// Returns the polygon through `points`. Its mitres have a meaning only if it is flat.
    pub fn polygon(points: &[Vec3], normal: Vec3) -> Self {
        let count = points.len();
        let next = |index: usize| points[(index + 1) % count];
        let twice_area: Vec3 = (0..count)
            .map(|index| points[index].cross(&next(index)))
            .sum();
        let sense = 1_f64.copysign(twice_area.dot(&normal));
        let outward = |side: usize| {
            let across = (next(side) - points[side]).cross(&normal) * sense;
            across.try_normalize(0.0).unwrap_or_default()
        };
        let corner = |index: usize| {
            let [before, after] = [outward((index + count - 1) % count), outward(index)];
            Corner {
                position_m: points[index],
                mitre: (before + after) / (1.0 + before.dot(&after)).max(1e-9),
            }
        };
        let corners = (0..count).map(corner).collect();
        Self::Polygon { corners, normal }
    }

    /// Returns a rectangle round one of the three axes. Its sides lie along the next two in turn.
    pub fn rectangle(axis: usize, [first_m, second_m]: [f64; 2]) -> Self {
        let first = Vec3::ith((axis + 1) % 3, 0.5 * first_m);
        let second = Vec3::ith((axis + 2) % 3, 0.5 * second_m);
        let points = [
            first - second,
            first + second,
            second - first,
            -first - second,
        ];
        Self::polygon(&points, Vec3::ith(axis, 1.0))
    }

    /// Returns the path that runs `outward_m` outside this one, or `None` if it would turn inside
    /// out.
    pub fn offset(&self, outward_m: f64) -> Option<Self> {
        match self {
            Self::Circle { radius_m } => {
                let radius_m = radius_m + outward_m;
                (radius_m >= 0.0).then_some(Self::Circle { radius_m })
            }
            Self::Polygon { corners, normal } => {
                let keeps_direction = |[from, to]: [&Corner; 2]| {
                    let side = to.offset(outward_m) - from.offset(outward_m);
                    side.dot(&(to.position_m - from.position_m)) > 0.0
                };
                let moved = corners.iter().map(|corner| Corner {
                    position_m: corner.offset(outward_m),
                    ..*corner
                });
                sides(corners).all(keeps_direction).then(|| Self::Polygon {
                    corners: moved.collect(),
                    normal: *normal,
                })
            }
        }
    }

    /// Returns how far the path's outline moves when its sides move outward by a unit of length.
    pub(super) fn max_mitre(&self) -> f64 {
        match self {
            Self::Circle { .. } => 1.0,
            Self::Polygon { corners, .. } => {
                let squares = corners.iter().map(|corner| corner.mitre.norm_squared());
                squares.fold(1.0, f64::max).sqrt()
            }
        }
    }

    /// Returns the distance from the origin to the furthest point of the path.
    fn reach_m(&self) -> f64 {
        match self {
            Self::Circle { radius_m } => *radius_m,
            Self::Polygon { corners, .. } => {
                let squares = corners
                    .iter()
                    .map(|corner| corner.position_m.norm_squared());
                squares.fold(0.0, f64::max).sqrt()
            }
        }
    }
}

impl Strip {
    /// Returns one turn of thin wire.
    pub fn filament(path: StripPath) -> Self {
        Self {
            path,
            width_m: 0.0,
            height_m: 0.0,
            turns: 1.0,
        }
    }

    /// Returns the sheet of current round a length of a solid with that polarisation.
    fn sheet(path: StripPath, height_m: f64, polarisation_t: f64) -> Self {
        Self {
            height_m,
            turns: polarisation_t * height_m / MU_0,
            ..Self::filament(path)
        }
    }

    /// Returns the strip's magnetic moment for each ampere-turn of the coil, in m².
    fn area_m2(&self) -> Vec3 {
        let mean_square_offset = self.width_m * self.width_m / 12.0;
        let area_m2 = match &self.path {
            StripPath::Circle { radius_m } => {
                Vec3::x() * (PI * (radius_m * radius_m + mean_square_offset))
            }
            StripPath::Polygon { corners, .. } => {
                let twice_triangle = |[from, to]: [&Corner; 2]| {
                    from.position_m.cross(&to.position_m)
                        + from.mitre.cross(&to.mitre) * mean_square_offset
                };
                sides(corners).map(twice_triangle).sum::<Vec3>() * 0.5
            }
        };
        area_m2 * self.turns
    }

    /// Returns the radius of the circle that has the strip's area, or a little more than zero for a
    /// figure of eight.
    pub(super) fn mean_radius_m(&self) -> f64 {
        let area_m2 = self.area_m2().norm() / self.turns.abs();
        (area_m2 / PI).sqrt().max(0.01 * self.path.reach_m())
    }

    /// Returns a bound on the distance from the path to any of the strip's current.
    pub(super) fn section_radius_m(&self) -> f64 {
        0.5 * (self.width_m * self.path.max_mitre()).hypot(self.height_m)
    }

    fn is_centrosymmetric(&self) -> bool {
        let StripPath::Polygon { corners, .. } = &self.path else {
            return true;
        };
        let (first_half, second_half) = corners.split_at(corners.len() / 2);
        let mut opposites = first_half.iter().zip(second_half);
        first_half.len() == second_half.len()
            && opposites.all(|(first, second)| first.position_m == -second.position_m)
    }
}

impl Winding {
    /// Returns the winding of a coil.
    pub fn new(strips: impl IntoIterator<Item = Strip>) -> Self {
        Self {
            strips: strips.into_iter().collect(),
            solid: None,
        }
    }

    /// Returns the sheets of current that have a magnet's field. Only a box may have a
    /// polarisation across x.
    pub fn of_magnet(solid: MagnetisedSolid) -> Self {
        let polarisation_t = solid.polarisation_t;
        let mut strips = SmallVec::new();
        match solid.shape {
            SolidShape::Ring {
                outer_radius_m,
                inner_radius_m,
                length_m,
            } => {
                let walls = [
                    (outer_radius_m * SHEET_SCALE, 1.0),
                    (inner_radius_m / SHEET_SCALE, -1.0),
                ];
                for (radius_m, sense) in walls.into_iter().filter(|(radius_m, _)| *radius_m > 0.0) {
                    let path = StripPath::Circle { radius_m };
                    strips.push(Strip::sheet(
                        path,
                        length_m * SHEET_SCALE,
                        sense * polarisation_t.x,
                    ));
                }
            }
            SolidShape::Box { size_m } => {
                let size_m = size_m * SHEET_SCALE;
                for axis in (0..3).filter(|&axis| polarisation_t[axis] != 0.0) {
                    let sides_m = [size_m[(axis + 1) % 3], size_m[(axis + 2) % 3]];
                    let path = StripPath::rectangle(axis, sides_m);
                    strips.push(Strip::sheet(path, size_m[axis], polarisation_t[axis]));
                }
            }
        }
        let solid = Some(solid);
        Self { strips, solid }
    }

    /// Returns the magnetic moment for each ampere-turn, in m².
    pub(super) fn area_m2(&self) -> Vec3 {
        self.strips.iter().map(Strip::area_m2).sum()
    }

    /// Returns the radius of a ball about the origin that holds all the current.
    pub(super) fn radius_m(&self) -> f64 {
        let reach_m = |strip: &Strip| {
            let in_plane_m = strip.path.reach_m() + 0.5 * strip.width_m * strip.path.max_mitre();
            in_plane_m.hypot(0.5 * strip.height_m)
        };
        self.strips.iter().map(reach_m).fold(0.0, f64::max)
    }

    /// Returns whether turning the winding about x changes nothing.
    pub(super) fn is_round(&self) -> bool {
        let mut paths = self.strips.iter().map(|strip| &strip.path);
        paths.all(|path| matches!(path, StripPath::Circle { .. }))
    }

    /// Returns whether the winding is its own image through the origin. It then has no quadrupole.
    pub(super) fn is_centrosymmetric(&self) -> bool {
        self.strips.iter().all(Strip::is_centrosymmetric)
    }

    /// Returns how many dimensions the current fills: 1 for filaments, 2 for sheets, or else 3.
    pub(super) fn dimensions(&self) -> usize {
        let strip = &self.strips[0];
        1 + usize::from(strip.width_m > 0.0) + usize::from(strip.height_m > 0.0)
    }

    /// Returns the smallest detail that quadrature resolves near the winding, or `None` for
    /// filaments. A spread current gives finite loads even in contact, where refining has to stop.
    pub(super) fn finest_detail_m(&self) -> Option<f64> {
        let strip = &self.strips[0];
        let size_m = strip.width_m.max(strip.height_m).min(strip.mean_radius_m());
        (size_m > 0.0).then(|| (FINEST_SHARE_OF_SECTION * size_m).max(2e-5))
    }
}

impl MagnetisedSolid {
    /// Returns by how much the field at a point in the solid differs from the outside field,
    /// carried on through the nearest face. It is zero outside.
    ///
    /// With this taken off, the force on a current does not jump as that enters the solid.
    pub(super) fn field_jump_t(&self, point_m: Vec3) -> Vec3 {
        let (depth_m, face_normal) = match self.shape {
            SolidShape::Ring {
                outer_radius_m,
                inner_radius_m,
                length_m,
            } => {
                let radius_m = point_m.yz().norm();
                let mut side_depth_m = outer_radius_m * SHEET_SCALE - radius_m;
                if inner_radius_m > 0.0 {
                    side_depth_m = side_depth_m.min(radius_m - inner_radius_m / SHEET_SCALE);
                }
                let end_depth_m = 0.5 * length_m * SHEET_SCALE - point_m.x.abs();
                if end_depth_m < side_depth_m {
                    (end_depth_m, Vec3::x())
                } else {
                    (side_depth_m, Vec3::y())
                }
            }
            SolidShape::Box { size_m } => {
                let (axis, depth_m) = (size_m * (0.5 * SHEET_SCALE) - point_m.abs()).argmin();
                (depth_m, Vec3::ith(axis, 1.0))
            }
        };
        if depth_m <= 0.0 {
            return Vec3::zeros();
        }
        self.polarisation_t - face_normal * face_normal.dot(&self.polarisation_t)
    }
}
