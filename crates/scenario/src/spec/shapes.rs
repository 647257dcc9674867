//! The keys `shape` and `shapes`.

use lodestone_files::ReadFiles;
use lodestone_input::{Fault, Source, Under};
use lodestone_model::check::{between, length};
use lodestone_model::{Archive, Geometry, Visual, check};
use lodestone_physics::contact::{Collider, Curve, Funnel, Shape, Wire};
use lodestone_physics::{Pose, Quat, Vec3};
use serde::Deserialize;
use std::path::Path;

const KINDS: &str =
    "sphere, box, cylinder, capsule, ring, plane, socket, mesh, segment, arc or outline";
const MAX_OUTLINE_POINTS: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShapeSpec {
    /// Radius.
    sphere: Option<f64>,
    /// Full edge lengths.
    r#box: Option<[f64; 3]>,
    /// These two have a radius and a length.
    cylinder: Option<[f64; 2]>,
    capsule: Option<[f64; 2]>,
    /// Radius of the ring, and of its tube.
    ring: Option<[f64; 2]>,
    /// Its outward normal.
    plane: Option<Vec3>,
    socket: Option<SocketSpec>,
    mesh: Option<String>,
    scale: Option<f64>,
    segment: Option<CurveSpec>,
    arc: Option<CurveSpec>,
    outline: Option<OutlineSpec>,
    #[serde(default)]
    position_m: Vec3,
    orientation: Option<[f64; 4]>,
    pub link: Option<String>,
    pub material: Option<String>,
    pair: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SocketSpec {
    mouth_radius_m: f64,
    throat_radius_m: f64,
    depth_m: f64,
    #[serde(default)]
    bore_depth_m: f64,
    wall_m: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CurveSpec {
    from_m: Vec3,
    via_m: Option<Vec3>,
    to_m: Vec3,
    radius_m: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OutlineSpec {
    from_m: Vec3,
    then: Vec<StrokeSpec>,
    radius_m: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StrokeSpec {
    via_m: Option<Vec3>,
    to_m: Vec3,
}

/// Where a mesh's file is found.
pub struct Meshes<'a> {
    pub archive: &'a mut Archive,
    pub folder: &'a Path,
}

pub fn ring(radius_m: f64, tube_radius_m: f64) -> Result<Shape, Fault> {
    Ok(Shape::Ring {
        radius_m,
        tube_radius_m: between("", tube_radius_m, 1e-6, radius_m)?,
    })
}

fn curve(from: Vec3, via: Option<Vec3>, to: Vec3) -> Result<Curve, Fault> {
    let (from, to) = (
        check::position("from_m", from)?,
        check::position("to_m", to)?,
    );
    if (to - from).norm() < 1e-6 {
        return Err(Fault::new("to_m", "it ends where it begins"));
    }
    let Some(via) = via else {
        return Ok(Curve::Segment { from, to });
    };
    let arc = Curve::arc_through(from, check::position("via_m", via)?, to);
    arc.ok_or_else(|| Fault::new("via_m", "an arc's three points must not lie on one line"))
}

/// Its z runs along `direction`.
fn along(origin: Vec3, direction: Vec3) -> Pose {
    let turn = Quat::rotation_between(&Vec3::z(), &direction)
        .unwrap_or(Quat::new(Vec3::x() * std::f64::consts::PI));
    Pose::from_parts(origin.into(), turn)
}

fn wire(mut curves: Vec<Curve>, radius_m: f64) -> Result<Collider, Fault> {
    let middle = curves.iter().map(|own| own.at(0.5).0).sum::<Vec3>() / curves.len() as f64;
    for own in &mut curves {
        match own {
            Curve::Segment { from, to } => (*from, *to) = (*from - middle, *to - middle),
            Curve::Arc { centre, .. } => *centre -= middle,
        }
    }
    Ok(Collider::new(
        Shape::Wire(Wire::new(curves, length("radius_m", radius_m)?).into()),
        Pose::from(middle),
    ))
}

impl SocketSpec {
    fn colliders(&self) -> Result<Vec<Collider>, Fault> {
        let (mouth_radius_m, wall_m) = (
            length("mouth_radius_m", self.mouth_radius_m)?,
            length("wall_m", self.wall_m)?,
        );
        let funnel = Funnel {
            mouth_radius_m,
            throat_radius_m: between("throat_radius_m", self.throat_radius_m, 0.0, mouth_radius_m)?,
            outer_radius_m: mouth_radius_m + wall_m,
            cone_depth_m: length("depth_m", self.depth_m)?,
            length_m: self.depth_m + between("bore_depth_m", self.bore_depth_m, 0.0, 1e6)?,
        };
        let floor = Shape::Cylinder {
            radius_m: funnel.outer_radius_m,
            half_length_m: 0.5 * wall_m,
        };
        let below = Pose::translation(0.0, 0.0, -funnel.length_m - 0.5 * wall_m);
        Ok(vec![
            Collider::new(Shape::Funnel(funnel), Pose::identity()),
            Collider::new(floor, below),
        ])
    }
}

impl CurveSpec {
    fn collider(&self, is_arc: bool) -> Result<Collider, Fault> {
        match curve(self.from_m, self.via_m, self.to_m)? {
            Curve::Segment { from, to } if !is_arc => {
                let shape = Shape::Capsule {
                    radius_m: length("radius_m", self.radius_m)?,
                    half_length_m: 0.5 * (to - from).norm(),
                };
                Ok(Collider::new(shape, along((from + to) / 2.0, to - from)))
            }
            arc @ Curve::Arc { .. } if is_arc => wire(vec![arc], self.radius_m),
            _ => Err(Fault::new(
                "",
                "an arc has a via_m, a point between its ends, and a segment has none",
            )),
        }
    }
}

impl OutlineSpec {
    fn collider(&self) -> Result<Collider, Fault> {
        if !(1..=MAX_OUTLINE_POINTS).contains(&self.then.len()) {
            return Err(Fault::new(
                "then",
                format!("an outline has from 1 to {MAX_OUTLINE_POINTS} segments and arcs"),
            ));
        }
        let starts = [self.from_m]
            .into_iter()
            .chain(self.then.iter().map(|own| own.to_m));
        let curves = starts
            .zip(&self.then)
            .enumerate()
            .map(|(index, (from, own))| {
                curve(from, own.via_m, own.to_m).under(&format!("then.{index}"))
            });
        wire(curves.collect::<Result<_, _>>()?, self.radius_m)
    }
}

impl ShapeSpec {
    /// What collides and what is drawn, in its link's frame.
    pub fn build(&self, meshes: Meshes) -> Result<(Vec<Collider>, Vec<Visual>), Fault> {
        let (mut looks, one) = (None, |shape: Shape| {
            vec![Collider::new(shape, Pose::identity())]
        });
        let rod =
            |[radius, own]: [f64; 2]| Ok::<_, Fault>((length("", radius)?, 0.5 * length("", own)?));
        let mesh = |name: &String| {
            let scale = Vec3::repeat(
                between("", self.scale.unwrap_or(1.0), 1e-9, 1e9)
                    .map_err(|fault| Fault::new("", format!("its scale {}", fault.cause)))?,
            );
            let file = meshes
                .archive
                .mesh_file(&Source::Disk(meshes.folder.join("shape")), name)
                .under("")?;
            let id = file.id.under("")?;
            let pieces = meshes
                .archive
                .meshes
                .get(&id)
                .ok_or("its mesh is missing".into())
                .and_then(|mesh| mesh.pieces(scale));
            looks = Some(Geometry::Mesh {
                id,
                scale,
                path: file.path,
            });
            pieces.map_err(|cause| Fault::new("", format!("{name} cannot collide: {cause}")))
        };
        let kinds = [
            (
                "sphere",
                self.sphere.map(|radius| {
                    Ok(one(Shape::Sphere {
                        radius_m: length("", radius)?,
                    }))
                }),
            ),
            (
                "box",
                self.r#box.map(|[x, y, z]| {
                    Ok(one(Shape::Box {
                        half_m: Vec3::new(length("", x)?, length("", y)?, length("", z)?) / 2.0,
                    }))
                }),
            ),
            (
                "cylinder",
                self.cylinder.map(|own| {
                    rod(own).map(|(radius_m, half_length_m)| {
                        one(Shape::Cylinder {
                            radius_m,
                            half_length_m,
                        })
                    })
                }),
            ),
            (
                "capsule",
                self.capsule.map(|own| {
                    rod(own).map(|(radius_m, half_length_m)| {
                        one(Shape::Capsule {
                            radius_m,
                            half_length_m,
                        })
                    })
                }),
            ),
            (
                "ring",
                self.ring
                    .map(|[radius, tube]| ring(length("", radius)?, tube).map(one)),
            ),
            (
                "plane",
                self.plane.map(|normal| {
                    Ok(vec![Collider::new(
                        Shape::Plane,
                        along(Vec3::zeros(), check::direction("", normal)?),
                    )])
                }),
            ),
            ("socket", self.socket.as_ref().map(SocketSpec::colliders)),
            ("mesh", self.mesh.as_ref().map(mesh)),
            (
                "segment",
                self.segment
                    .as_ref()
                    .map(|own| Ok(vec![own.collider(false)?])),
            ),
            (
                "arc",
                self.arc.as_ref().map(|own| Ok(vec![own.collider(true)?])),
            ),
            (
                "outline",
                self.outline.as_ref().map(|own| Ok(vec![own.collider()?])),
            ),
        ];
        let mut given = kinds
            .into_iter()
            .filter_map(|(key, colliders)| Some(colliders?.under(key)));
        let colliders = match (given.next(), given.next()) {
            _ if self.scale.is_some() && self.mesh.is_none() => {
                Err(Fault::new("scale", "this goes with a mesh"))
            }
            (Some(colliders), None) => colliders,
            _ => Err(Fault::new("", format!("give exactly one of {KINDS}"))),
        }?;
        let pose = check::pose(self.position_m, self.orientation)?;
        let pair = self.pair.as_deref().map(Into::into);
        let colliders = Vec::from_iter(colliders.iter().map(|own| Collider {
            pair: pair.clone(),
            ..own.moved(&pose)
        }));
        let shapes = looks.map_or_else(
            || colliders.iter().flat_map(Geometry::of_collider).collect(),
            |mesh| vec![(pose, mesh)],
        );
        let visual = |(frame_from_shape, geometry)| Visual {
            frame: 0,
            frame_from_shape,
            geometry,
            colour: None,
        };
        Ok((colliders, shapes.into_iter().map(visual).collect()))
    }
}
