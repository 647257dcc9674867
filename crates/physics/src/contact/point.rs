//! One point of contact, and the points that a sphere makes with any shape.

use super::distance::SignedDistance;
use super::{PlacedShape, Shape};
use crate::Vec3;

/// The depth of the sharing band, as a fraction of the smaller shape's bounding radius.
///
/// Points whose depths lie within the band (`band_m`) share the material's stiffness. The band is
/// far deeper than any penetration, so shares change little during an impact.
pub const SHARING_BAND_FRACTION: f64 = 0.05;

/// A point at which two shapes touch, in world axes.
#[derive(Clone, Copy, Debug)]
pub struct ContactPoint {
    /// The position of the point, midway between the two surfaces.
    pub position: Vec3,
    /// The unit vector along which the second shape is pushed.
    pub normal: Vec3,
    /// The depth of penetration, which is negative for a gap.
    pub depth_m: f64,
    /// The fraction of the material's force that this point carries.
    pub share: f64,
}

impl ContactPoint {
    /// Creates a point that carries the whole of the material's force.
    pub(super) fn new(position: Vec3, normal: Vec3, depth_m: f64) -> Self {
        Self {
            position,
            normal,
            depth_m,
            share: 1.0,
        }
    }

    pub(super) fn with_share(self, share: f64) -> Self {
        Self { share, ..self }
    }

    /// Returns the point at which a surface pushes a sphere, given its distance to the centre.
    pub(super) fn on_sphere(centre: Vec3, radius_m: f64, surface: SignedDistance) -> Self {
        let depth_m = radius_m - surface.distance_m;
        let position = centre - surface.normal * (radius_m - 0.5 * depth_m);
        Self::new(position, surface.normal, depth_m)
    }
}

/// Reverses the normals of points that were found with the two shapes swapped.
pub(super) fn flip_normals(points: &mut [ContactPoint]) {
    for point in points {
        point.normal = -point.normal;
    }
}

/// Adds the point at which `shape` pushes a sphere, and returns its depth.
///
/// A sphere that is seated in a funnel touches all round. Three points, 120° apart, stand for that.
pub(super) fn add_sphere_contact(
    shape: &PlacedShape,
    centre: Vec3,
    radius_m: f64,
    points: &mut Vec<ContactPoint>,
) -> f64 {
    let nearest = ContactPoint::on_sphere(centre, radius_m, shape.distance(centre));
    points.push(nearest);
    if let Shape::Funnel(funnel) = shape.shape {
        let local = shape.local(centre);
        let outward = SignedDistance::from_z_axis(local).normal;
        for side in [1.0, -1.0] {
            let across = Vec3::z().cross(&outward) * (side * 0.75_f64.sqrt());
            let mut wall = funnel.distance(local, across - outward * 0.5);
            wall.normal = shape.axes * wall.normal;
            points.push(ContactPoint::on_sphere(centre, radius_m, wall));
        }
    }
    nearest.depth_m
}
