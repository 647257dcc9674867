//! The shapes with which bodies are drawn, and how colliders are turned into them.

use lodestone_physics::contact::{Collider, Curve, Shape};
use lodestone_physics::{Pose, Quat, Vec3};
use nalgebra::Vector2;
use serde::{Deserialize, Serialize};
use std::f64::consts::TAU;

/// The size of the slab that stands for an infinite plane.
const PLANE_M: Vec3 = Vec3::new(4.0, 4.0, 0.002);
/// The number of flat staves around a funnel.
const STAVES: u32 = 24;

/// One drawn shape of a body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Visual {
    /// The index, among the body's frames, of the frame that carries the shape.
    pub frame: usize,
    /// The pose of the shape in that frame.
    pub frame_from_shape: Pose,
    /// The form and size of the shape.
    pub geometry: Geometry,
    /// The shape's red, green, blue and opacity, from 0 to 1. `None` takes the body's colour.
    pub colour: Option<[f64; 4]>,
}

/// The form and size of a drawn shape, centred on its own origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Geometry {
    /// A box, by the full lengths of its edges.
    Box { size_m: Vec3 },
    /// A sphere.
    Sphere { radius_m: f64 },
    /// A cylinder along z.
    Cylinder { radius_m: f64, length_m: f64 },
    /// A torus about x.
    Ring { radius_m: f64, tube_radius_m: f64 },
    /// The mesh that the world keeps under `id`. `path` is where it was read, for viewers that
    /// load it themselves.
    Mesh {
        id: String,
        scale: Vec3,
        path: String,
    },
}

impl Geometry {
    /// Returns the shapes that draw a collider, each with its pose in the link's frame.
    ///
    /// A mesh has none, since it is drawn from its file.
    pub fn from_collider(collider: &Collider) -> Vec<(Pose, Self)> {
        let centred = |geometry| vec![(Pose::identity(), geometry)];
        let mut parts = match collider.shape {
            Shape::Sphere { radius_m } => centred(Self::Sphere { radius_m }),
            Shape::Box { half_m } => centred(Self::Box {
                size_m: half_m * 2.0,
            }),
            Shape::Ring {
                radius_m,
                tube_radius_m,
            } => centred(Self::Ring {
                radius_m,
                tube_radius_m,
            }),
            Shape::Cylinder {
                radius_m,
                half_length_m,
            } => centred(Self::Cylinder {
                radius_m,
                length_m: 2.0 * half_length_m,
            }),
            Shape::Capsule {
                radius_m,
                half_length_m,
            } => {
                let from = Vec3::z() * -half_length_m;
                let to = Vec3::z() * half_length_m;
                tube(&[Curve::Segment { from, to }], radius_m)
            }
            Shape::Wire(ref wire) => tube(&wire.curves, wire.radius_m),
            Shape::Plane => {
                let below_surface = Pose::translation(0.0, 0.0, -0.5 * PLANE_M.z);
                vec![(below_surface, Self::Box { size_m: PLANE_M })]
            }
            Shape::Funnel(ref funnel) => funnel_staves(funnel.profile()),
            Shape::Mesh(_) => Vec::new(),
        };
        for (pose, _) in &mut parts {
            *pose = collider.link_from_shape * *pose;
        }
        parts
    }
}

/// Draws a tube along `curves`, as straight cylinders with a sphere at each end of a curve.
fn tube(curves: &[Curve], radius_m: f64) -> Vec<(Pose, Geometry)> {
    let mut parts = Vec::new();
    for curve in curves {
        let spans = curve.span_count();
        for span in 0..spans {
            let [from, to] =
                [span, span + 1].map(|end| curve.point_and_tangent(end as f64 / spans as f64).0);
            let pose = Pose::from((from + to) / 2.0) * align_axis(Vec3::z(), to - from);
            let length_m = (to - from).norm();
            parts.push((pose, Geometry::Cylinder { radius_m, length_m }));
        }
    }
    let starts = curves.iter().map(|curve| curve.point_and_tangent(0.0).0);
    let last_end = curves.last().map(|curve| curve.point_and_tangent(1.0).0);
    for point in starts.chain(last_end) {
        parts.push((Pose::from(point), Geometry::Sphere { radius_m }));
    }
    parts
}

/// Draws a funnel's rim, cone and bore as rings of thin boxes. The profile gives radius and height.
fn funnel_staves(profile: [Vector2<f64>; 5]) -> Vec<(Pose, Geometry)> {
    let [mouth, outer, _, bottom, throat] = profile;
    let step_rad = TAU / f64::from(STAVES);
    let mut parts = Vec::new();
    for [from, to] in [[outer, mouth], [mouth, throat], [throat, bottom]] {
        if from == to {
            continue;
        }
        let middle = (from + to) / 2.0;
        let side = to - from;
        let tilt = Vec3::y() * side.x.atan2(side.y);
        let first_stave = Pose::new(Vec3::new(middle.x, 0.0, middle.y), tilt);
        let size_m = Vec3::new(0.02 * outer.x, from.x.max(to.x) * step_rad, side.norm());
        for index in 0..STAVES {
            let turn = Pose::rotation(Vec3::z() * (f64::from(index) * step_rad));
            parts.push((turn * first_stave, Geometry::Box { size_m }));
        }
    }
    parts
}

/// Returns the rotation that lays a shape's `axis` along `direction`.
///
/// Opposite vectors give no rotation, so the shape must look the same from both ends of its axis.
pub fn align_axis(axis: Vec3, direction: Vec3) -> Pose {
    let rotation = Quat::rotation_between(&axis, &direction).unwrap_or_default();
    Pose::from_parts(Default::default(), rotation)
}
