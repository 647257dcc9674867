//! Moves a contact from the prism that stands for a cylinder onto the true cylinder, so that one
//! rolls smoothly over a mesh and is exactly as wide as it should be.

use crate::Vec3;
use crate::contact::{PlacedShape, Shape};

/// A normal that leans from a cylinder's axis by less than this sine is that of its flat end.
const FLAT_END_SINE: f64 = 0.05;
/// The true normal at an edge is no further than this from the prism's, in radians.
const MAX_TURN_RAD: f64 = 0.06;
const NEWTON_ITERATIONS: usize = 3;

/// Where a cylinder and a mesh lie deepest in each other.
#[derive(Clone, Copy)]
pub struct CylinderContact {
    pub on_cylinder: Vec3,
    pub on_mesh: Vec3,
    /// The cylinder's outward normal.
    pub outward: Vec3,
}

impl CylinderContact {
    /// Returns the contact of the true cylinder, or `None` if `placed` is no cylinder or this one
    /// needs no change. `corners` are those of the mesh's face, edge or vertex, with repeats.
    pub fn on_true_cylinder(self, placed: &PlacedShape, corners: [Vec3; 3]) -> Option<Self> {
        let &Shape::Cylinder {
            radius_m,
            half_length_m,
        } = placed.shape
        else {
            return None;
        };
        let axis = placed.axis(2);
        let radial = |vector: Vec3| vector - axis * vector.dot(&axis);
        let outward_radial = radial(self.outward).try_normalize(FLAT_END_SINE)?;
        let on_axis = self.on_cylinder - radial(self.on_cylinder - placed.centre);
        if corners[0] == corners[1] {
            let outward = radial(self.on_mesh - on_axis).try_normalize(0.0)?;
            return Some(Self {
                on_cylinder: on_axis + outward * radius_m,
                outward,
                ..self
            });
        }
        let extreme = self.at_extreme(on_axis, outward_radial, axis, radius_m, corners);
        let is_on_both = |contact: &Self| {
            let height_m = (contact.on_cylinder - placed.centre).dot(&axis);
            height_m.abs() <= (1.0 + 1e-9) * half_length_m && lies_within(contact.on_mesh, corners)
        };
        if let Some(extreme) = extreme.filter(is_on_both) {
            return Some(extreme);
        }
        let arm = radial(self.on_cylinder - on_axis).cap_magnitude(radius_m);
        Some(self.moved_to(on_axis + arm))
    }

    /// Returns the contact along the same normal, at another point of the cylinder.
    fn moved_to(self, on_cylinder: Vec3) -> Self {
        let depth_m = (on_cylinder - self.on_mesh).dot(&self.outward);
        Self {
            on_cylinder,
            on_mesh: on_cylinder - self.outward * depth_m,
            ..self
        }
    }

    /// Returns the contact where the cylinder lies deepest in the whole plane of a face, or the
    /// whole line of an edge.
    fn at_extreme(
        self,
        on_axis: Vec3,
        outward_radial: Vec3,
        axis: Vec3,
        radius_m: f64,
        corners: [Vec3; 3],
    ) -> Option<Self> {
        let extreme = self.moved_to(on_axis + outward_radial * radius_m);
        if corners[1] != corners[2] {
            return Some(extreme);
        }
        let edge = (corners[1] - corners[0]).normalize();
        if self.outward.dot(&axis).abs() < 1e-9 {
            // The edge crosses the curved side, a little further along the axis than it did.
            let across = self.outward.cross(&edge);
            let shift = axis * ((self.on_mesh - extreme.on_mesh).dot(&across) / axis.dot(&across));
            return (shift.norm() < radius_m).then(|| Self {
                on_cylinder: extreme.on_cylinder + shift,
                on_mesh: extreme.on_mesh + shift,
                ..self
            });
        }
        self.at_rim(on_axis, axis, radius_m, edge)
    }

    /// Returns the contact of a rim with an edge of the mesh. Its normal is the one, perpendicular
    /// to the edge, along which the two overlap least.
    fn at_rim(self, centre: Vec3, axis: Vec3, radius_m: f64, edge: Vec3) -> Option<Self> {
        let mut contact = self;
        for iteration in 0..=NEWTON_ITERATIONS {
            let radial = contact.outward - axis * contact.outward.dot(&axis);
            contact.on_cylinder = centre + radial.normalize() * radius_m;
            let offset = contact.on_cylinder - self.on_mesh;
            let depth_m = offset.dot(&contact.outward);
            contact.on_mesh = contact.on_cylinder - contact.outward * depth_m;
            if iteration < NEWTON_ITERATIONS {
                let turning = edge.cross(&contact.outward);
                let convexity_m =
                    radius_m * edge.dot(&axis).powi(2) / radial.norm().powi(3) - depth_m;
                let turn_rad = -offset.dot(&turning) / convexity_m;
                if !(convexity_m > 0.0 && turn_rad.abs() < MAX_TURN_RAD) {
                    return None;
                }
                contact.outward = (contact.outward + turning * turn_rad).normalize();
            }
        }
        Some(contact)
    }
}

/// Returns whether a point of the plane of a face, or of the line of an edge, lies within its
/// `corners`.
fn lies_within(point: Vec3, [a, b, c]: [Vec3; 3]) -> bool {
    if b == c {
        return (point - a).dot(&(point - b)) <= 0.0;
    }
    let normal = (b - a).cross(&(c - a));
    let is_inside = |[from, to]: [Vec3; 2]| (to - from).cross(&(point - from)).dot(&normal) >= 0.0;
    [[a, b], [b, c], [c, a]].into_iter().all(is_inside)
}
