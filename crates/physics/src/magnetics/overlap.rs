//! How far two magnets lie in each other.
//!
//! Bodies in contact overlap by the depth of that contact, which stands for their giving way. Their
//! magnets do not overlap, so those are moved apart until they only touch.

use super::coil::Coil;
use super::winding::SolidShape;
use crate::contact::{Manifold, PlacedShape, Shape};
use crate::{Mat3, Vec3};

/// A magnet's solid with any hole filled, whose own z is the magnet's axis if it is round.
struct FilledSolid {
    shape: Shape,
    axes: Mat3,
    hole_radius_m: f64,
    /// Half of its least width, which is the radius of the narrowest hole that it could enter.
    half_width_m: f64,
}

impl FilledSolid {
    fn of(coil: &Coil) -> Option<Self> {
        let solid = coil.shape.as_ref()?.winding.solid?;
        let axes = coil.axes();
        Some(match solid.shape {
            SolidShape::Box { size_m } => Self {
                shape: Shape::Box {
                    half_m: size_m * 0.5,
                },
                axes,
                hole_radius_m: 0.0,
                half_width_m: 0.5 * size_m.min(),
            },
            SolidShape::Ring {
                outer_radius_m,
                inner_radius_m,
                length_m,
            } => Self {
                shape: Shape::Cylinder {
                    radius_m: outer_radius_m,
                    half_length_m: 0.5 * length_m,
                },
                axes: Mat3::from_columns(&[axes.column(1), axes.column(2), axes.column(0)]),
                hole_radius_m: inner_radius_m,
                half_width_m: outer_radius_m,
            },
        })
    }

    fn at(&self, centre: Vec3) -> PlacedShape<'_> {
        PlacedShape {
            shape: &self.shape,
            centre,
            axes: self.axes,
        }
    }
}

/// Returns the shortest move of `b` after which it does not overlap `a`. It is `None` unless both are
/// solid and do overlap, and for one that may be in the other's hole.
pub(super) fn separation_m(a: &Coil, b: &Coil) -> Option<Vec3> {
    let [first, second] = [FilledSolid::of(a)?, FilledSolid::of(b)?];
    let reach_m = first.shape.bounding_radius() + second.shape.bounding_radius();
    let may_enter =
        first.half_width_m < second.hole_radius_m || second.half_width_m < first.hole_radius_m;
    if may_enter || (b.centre_m - a.centre_m).norm() > reach_m {
        return None;
    }
    let mut manifold = Manifold::default();
    manifold.find(&first.at(a.centre_m), &second.at(b.centre_m));
    let deepest = manifold
        .points
        .iter()
        .max_by(|x, y| x.depth_m.total_cmp(&y.depth_m))?;
    (deepest.depth_m > 0.0).then(|| deepest.normal * deepest.depth_m)
}
