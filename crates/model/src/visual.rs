//! A shape as it is drawn.

use lodestone_physics::contact::{Collider, Curve, Shape};
use lodestone_physics::{Pose, Quat, Vec3};
use serde::{Deserialize, Serialize};

/// A plane is drawn as a slab of this size, and a funnel as this many staves.
const PLANE_M: Vec3 = Vec3::new(4.0, 4.0, 0.002);
const STAVES: u32 = 24;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Visual {
    /// By its place among the body's frames.
    pub frame: usize,
    pub frame_from_shape: Pose,
    pub geometry: Geometry,
    /// Red, green, blue and opacity. `None` takes the body's.
    pub colour: Option<[f64; 4]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Geometry {
    Box {
        size_m: Vec3,
    },
    Sphere {
        radius_m: f64,
    },
    /// Along z.
    Cylinder {
        radius_m: f64,
        length_m: f64,
    },
    /// About x.
    Ring {
        radius_m: f64,
        tube_radius_m: f64,
    },
    /// The world has it under `id`. `path` is where it was read, for viewers that load it themselves.
    Mesh {
        id: String,
        scale: Vec3,
        path: String,
    },
}

impl Geometry {
    /// In its link's frame. A piece of a mesh has none, since the mesh is drawn.
    pub fn of_collider(
        Collider {
            shape,
            link_from_shape,
            ..
        }: &Collider,
    ) -> Vec<(Pose, Self)> {
        let tube = |curves: &[Curve], radius_m: f64| {
            let ends = |curve: &Curve| {
                let (curve, spans) = (*curve, curve.spans());
                (0..spans).map(move |span| {
                    [span, span + 1].map(|end| curve.at(end as f64 / spans as f64).0)
                })
            };
            let rods = curves.iter().flat_map(ends).map(|[from, to]| {
                (
                    Pose::from((from + to) / 2.0) * along(Vec3::z(), to - from),
                    Self::Cylinder {
                        radius_m,
                        length_m: (to - from).norm(),
                    },
                )
            });
            let joints = curves
                .iter()
                .map(|own| own.at(0.0).0)
                .chain(curves.last().map(|own| own.at(1.0).0));
            Vec::from_iter(rods.chain(joints.map(|at| (Pose::from(at), Self::Sphere { radius_m }))))
        };
        let one = |geometry| vec![(Pose::identity(), geometry)];
        let parts = match shape {
            &Shape::Sphere { radius_m } => one(Self::Sphere { radius_m }),
            Shape::Box { half_m } => one(Self::Box {
                size_m: half_m * 2.0,
            }),
            &Shape::Ring {
                radius_m,
                tube_radius_m,
            } => one(Self::Ring {
                radius_m,
                tube_radius_m,
            }),
            &Shape::Cylinder {
                radius_m,
                half_length_m,
            } => one(Self::Cylinder {
                radius_m,
                length_m: 2.0 * half_length_m,
            }),
            &Shape::Capsule {
                radius_m,
                half_length_m,
            } => tube(
                &[Curve::Segment {
                    from: Vec3::z() * -half_length_m,
                    to: Vec3::z() * half_length_m,
                }],
                radius_m,
            ),
            Shape::Wire(own) => tube(&own.curves, own.radius_m),
            Shape::Plane => vec![(
                Pose::translation(0.0, 0.0, -0.5 * PLANE_M.z),
                Self::Box { size_m: PLANE_M },
            )],
            Shape::Funnel(own) => {
                let ([mouth, outer, _, bottom, throat], step) =
                    (own.profile(), std::f64::consts::TAU / f64::from(STAVES));
                let stave = |(index, [from, to]): (u32, [nalgebra::Vector2<f64>; 2])| {
                    let (middle, side) = ((from + to) / 2.0, to - from);
                    let pose = Pose::rotation(Vec3::z() * (f64::from(index) * step))
                        * Pose::new(
                            Vec3::new(middle.x, 0.0, middle.y),
                            Vec3::y() * side.x.atan2(side.y),
                        );
                    (
                        pose,
                        Self::Box {
                            size_m: Vec3::new(0.02 * outer.x, from.x.max(to.x) * step, side.norm()),
                        },
                    )
                };
                let faces = [[outer, mouth], [mouth, throat], [throat, bottom]]
                    .into_iter()
                    .filter(|[from, to]| from != to);
                faces
                    .flat_map(|face| (0..STAVES).map(move |index| (index, face)))
                    .map(stave)
                    .collect()
            }
            Shape::Polytope(_) => Vec::new(),
        };
        parts
            .into_iter()
            .map(|(pose, geometry)| (link_from_shape * pose, geometry))
            .collect()
    }
}

/// For a shape that looks the same from both ends of `own_axis`.
pub fn along(own_axis: Vec3, direction: Vec3) -> Pose {
    Pose::from_parts(
        Default::default(),
        Quat::rotation_between(&own_axis, &direction).unwrap_or_default(),
    )
}
