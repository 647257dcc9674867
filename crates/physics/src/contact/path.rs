//! The curves of a shape: the middles of wires and rings, and the edges of solids.

use super::{Curve, Placed, Shape};
use crate::Vec3;
use std::f64::consts::TAU;

/// Curves in a shape's frame, and the radius of the tube round them.
#[derive(Clone, Copy)]
pub(super) struct Path<'a> {
    pub curves: &'a [Curve],
    pub radius_m: f64,
    pub on: &'a Placed<'a>,
}

impl Placed<'_> {
    /// Its middle line if it is a tube, or else each of its edges.
    pub(super) fn each_path(&self, mut take: impl FnMut(Path)) {
        let mut one = |curve: Curve, radius_m: f64| {
            take(Path {
                curves: &[curve],
                radius_m,
                on: self,
            })
        };
        match self.shape {
            Shape::Sphere { .. } | Shape::Plane => {}
            Shape::Ring {
                radius_m,
                tube_radius_m,
            } => {
                let arms = [Vec3::y() * *radius_m, Vec3::z() * *radius_m];
                one(
                    Curve::Arc {
                        centre: Vec3::zeros(),
                        arms,
                        angle_rad: TAU,
                    },
                    *tube_radius_m,
                )
            }
            Shape::Capsule {
                radius_m,
                half_length_m,
            } => one(Curve::along_z(*half_length_m), *radius_m),
            Shape::Cylinder {
                radius_m,
                half_length_m,
            } => [-half_length_m, *half_length_m]
                .into_iter()
                .for_each(|z| one(Curve::circle(z, *radius_m), 0.0)),
            Shape::Funnel(own) => {
                let corners = own.profile().into_iter().filter(|corner| corner.x > 0.0);
                corners.for_each(|corner| one(Curve::circle(corner.y, corner.x), 0.0))
            }
            Shape::Box { half_m } => {
                for (axis, signs) in (0..12).map(|edge| (edge / 4, edge % 4)) {
                    let mut from = *half_m;
                    from[(axis + 1) % 3] *= [1.0, -1.0][signs % 2];
                    from[(axis + 2) % 3] *= [1.0, -1.0][signs / 2];
                    one(
                        Curve::Segment {
                            from,
                            to: from - Vec3::ith(axis, 2.0 * half_m[axis]),
                        },
                        0.0,
                    );
                }
            }
            Shape::Polytope(own) => {
                for &[from, to] in &own.edges {
                    one(
                        Curve::Segment {
                            from: own.vertices[from],
                            to: own.vertices[to],
                        },
                        0.0,
                    );
                }
            }
            Shape::Wire(own) => take(Path {
                curves: &own.curves,
                radius_m: own.radius_m,
                on: self,
            }),
        }
    }
}
