//! The curves of a shape as tubes: the centre lines of wires, rings and capsules, and the edges of
//! solids, which are tubes of no radius.

use super::{Curve, PlacedShape, Shape};
use crate::Vec3;
use std::f64::consts::TAU;

/// The volume that a sphere sweeps along curves that follow one another.
#[derive(Clone, Copy)]
pub(super) struct Tube<'a> {
    /// The centre line, in the frame of the shape.
    pub curves: &'a [Curve],
    /// The radius of the swept sphere.
    pub radius_m: f64,
    /// The shape that the tube belongs to.
    pub frame: &'a PlacedShape<'a>,
}

impl Tube<'_> {
    /// Returns whether the tube is one whole circle.
    pub fn is_closed(&self) -> bool {
        matches!(self.curves, [Curve::Arc { angle_rad, .. }] if *angle_rad == TAU)
    }
}

impl PlacedShape<'_> {
    /// Returns the tube round `curves`, which are given in this shape's frame.
    pub(super) fn tube<'a>(&'a self, curves: &'a [Curve], radius_m: f64) -> Tube<'a> {
        Tube {
            curves,
            radius_m,
            frame: self,
        }
    }

    /// Visits the shape itself if it is a tube, or else each of its edges. A mesh has algorithms of
    /// its own, and gives none.
    pub(super) fn visit_tubes(&self, mut visit: impl FnMut(Tube)) {
        let mut visit_curve = |curve: Curve, radius_m: f64| visit(self.tube(&[curve], radius_m));
        match self.shape {
            Shape::Sphere { .. } | Shape::Plane | Shape::Mesh(_) => {}
            Shape::Ring {
                radius_m,
                tube_radius_m,
            } => {
                let circle = Curve::Arc {
                    centre: Vec3::zeros(),
                    arms: [Vec3::y() * *radius_m, Vec3::z() * *radius_m],
                    angle_rad: TAU,
                };
                visit_curve(circle, *tube_radius_m);
            }
            Shape::Capsule {
                radius_m,
                half_length_m,
            } => visit_curve(Curve::along_z(*half_length_m), *radius_m),
            Shape::Cylinder {
                radius_m,
                half_length_m,
            } => {
                for z_m in [-half_length_m, *half_length_m] {
                    visit_curve(Curve::circle(z_m, *radius_m), 0.0);
                }
            }
            Shape::Funnel(funnel) => {
                for corner in funnel.profile().iter().filter(|corner| corner.x > 0.0) {
                    visit_curve(Curve::circle(corner.y, corner.x), 0.0);
                }
            }
            Shape::Box { half_m } => {
                for axis in 0..3 {
                    for corner in 0..4 {
                        let mut from = *half_m;
                        from[(axis + 1) % 3] *= [1.0, -1.0][corner % 2];
                        from[(axis + 2) % 3] *= [1.0, -1.0][corner / 2];
                        let to = from - Vec3::ith(axis, 2.0 * half_m[axis]);
                        visit_curve(Curve::Segment { from, to }, 0.0);
                    }
                }
            }
            Shape::Wire(wire) => visit(self.tube(&wire.curves, wire.radius_m)),
        }
    }
}
