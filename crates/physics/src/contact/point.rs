//! One point of contact, and the points that a sphere makes with any shape.

use super::distance::SignedDistance;
use super::{PlacedShape, Shape};
use crate::Vec3;

/// The cosine of 33°, an angle that hardware seldom has. Points whose normals lie further apart
/// belong to different patches, unless others link them.
pub const PATCH_COSINE: f64 = 0.8387;

/// Points are beside each other within this fraction of the smaller shape's bounding radius.
const BESIDE_FRACTION: f64 = 0.15;
/// They must also be within this many radii of the area over which they would press.
const BESIDE_CONTACT_RADII: f64 = 6.0;

/// A point at which two shapes touch, in world axes.
#[derive(Clone, Copy, Debug)]
pub struct ContactPoint {
    /// The position of the point, midway between the two surfaces.
    pub position: Vec3,
    /// The unit vector along which the second shape is pushed.
    pub normal: Vec3,
    /// The depth of penetration, which is negative for a gap.
    pub depth_m: f64,
    /// How much of a patch's force the point takes, beside others that are as deep.
    pub(crate) weight: f64,
    /// The radius of a round surface at the point, or zero at a corner or an edge.
    pub(crate) radius_m: f64,
    /// Whether the point may be the deepest of a patch. Any other joins the nearest that may.
    pub(super) is_peak: bool,
    /// Which lobe of each shape the point lies on. Only a concave mesh has more than one.
    pub(super) lobe: [u32; 2],
}

impl ContactPoint {
    /// Creates a peak of unit weight.
    #[inline]
    pub(super) fn new(position: Vec3, normal: Vec3, depth_m: f64) -> Self {
        Self {
            position,
            normal,
            depth_m,
            weight: 1.0,
            radius_m: 0.0,
            is_peak: true,
            lobe: [0; 2],
        }
    }

    pub(super) fn with_weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// Returns the point as one that only helps to carry the load of a peak.
    pub(super) fn as_support(self) -> Self {
        let is_peak = false;
        Self { is_peak, ..self }
    }

    /// Returns the point at which a surface pushes a sphere, given its distance to the centre.
    #[inline]
    pub(super) fn on_sphere(centre: Vec3, radius_m: f64, surface: SignedDistance) -> Self {
        let depth_m = radius_m - surface.distance_m;
        let position = centre - surface.normal * (radius_m - 0.5 * depth_m);
        Self {
            radius_m,
            ..Self::new(position, surface.normal, depth_m)
        }
    }

    /// Returns whether two points are so near each other that no gap between them counts. `size_m`
    /// is the bounding radius of the smaller shape.
    ///
    /// The facets of a curved surface, and the teeth of a rough one, so make one patch. That also
    /// keeps patches from dividing in mid-impact, which would change the stored energy.
    #[inline]
    pub(super) fn is_beside(&self, other: &Self, size_m: f64) -> bool {
        // A ball of this size would touch over a circle of this radius.
        let contact_radius_m = (size_m * self.depth_m.max(other.depth_m)).sqrt();
        let reach_m = (BESIDE_FRACTION * size_m).min(BESIDE_CONTACT_RADII * contact_radius_m);
        (self.position - other.position).norm() < reach_m
    }

    /// Returns whether the normals of two points are alike enough for one patch.
    #[inline]
    pub(super) fn faces_like(&self, other: &Self) -> bool {
        self.normal.dot(&other.normal) > PATCH_COSINE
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
    if let Shape::Funnel(funnel) = shape.shape
        && nearest.depth_m > 0.0
    {
        let local = shape.local(centre);
        let outward = SignedDistance::from_z_axis(local).normal;
        for side in [1.0, -1.0] {
            let across = Vec3::z().cross(&outward) * (side * 0.75_f64.sqrt());
            let mut wall = funnel.distance(local, across - outward * 0.5);
            wall.normal = shape.axes * wall.normal;
            points.push(ContactPoint::on_sphere(centre, radius_m, wall).as_support());
        }
    }
    nearest.depth_m
}
