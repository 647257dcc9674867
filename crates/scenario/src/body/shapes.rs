//! One shape, as the keys `shape` and `shapes` give it, and the colliders and visuals it becomes.

use crate::checks::refuse;
use lodestone_files::{ArchivedMesh, ReadFiles, read_mesh_collider};
use lodestone_input::{AtKey, InputFile, KeyError, Layers};
use lodestone_model::check::{between, length};
use lodestone_model::{Archive, Geometry, Visual, check};
use lodestone_physics::contact::{Collider, Curve, Funnel, Shape, Wire};
use lodestone_physics::{Pose, Quat, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;
use std::f64::consts::PI;

const KINDS: &str =
    "sphere, box, cylinder, capsule, ring, plane, socket, mesh, segment, arc or outline";
const MAX_OUTLINE_RODS: usize = 200;

/// One shape and its place. It has exactly one of the keys that name a kind of shape.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShapeSpec {
    /// A sphere of this radius, in m.
    sphere: Option<f64>,
    /// A box with these full edge lengths, in m.
    r#box: Option<[f64; 3]>,
    /// A cylinder along z, with this radius and length, in m.
    cylinder: Option<[f64; 2]>,
    /// A capsule along z, with this radius and this length without its round ends, in m.
    capsule: Option<[f64; 2]>,
    /// A ring about x, with this radius and this radius of its tube, in m.
    ring: Option<[f64; 2]>,
    /// An endless plane with this outward normal. Only a fixed body may have one.
    #[schemars(with = "Option<[f64; 3]>")]
    plane: Option<Vec3>,
    /// A cone that opens toward +z, followed by a bore and a floor.
    socket: Option<SocketSpec>,
    /// The path of an STL, OBJ, COLLADA or glTF mesh.
    mesh: Option<String>,
    /// The factor by which the mesh is scaled. The default is 1.
    scale: Option<f64>,
    /// A straight round rod.
    segment: Option<RodSpec>,
    /// A round rod that is bent into an arc through three points.
    arc: Option<RodSpec>,
    /// A chain of straight and bent rods, end to end.
    outline: Option<OutlineSpec>,
    /// The shape's position in its link's frame, in m.
    #[serde(default)]
    #[schemars(with = "[f64; 3]")]
    position_m: Vec3,
    /// The shape's orientation in its link's frame, as x, y, z, w. The default is no rotation.
    orientation: Option<[f64; 4]>,
    /// The link that carries an entry of `shapes`. The default is the root.
    pub link: Option<String>,
    /// The contact material of an entry of `shapes`. The default is its link's.
    pub material: Option<String>,
    /// A word that filters contacts: two shapes that both have one touch only if it is the same.
    pair: Option<String>,
}

/// A socket: a cone, a bore and a floor.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SocketSpec {
    /// The radius of the cone's opening at z = 0, in m.
    mouth_radius_m: f64,
    /// The radius where the cone ends, in m.
    throat_radius_m: f64,
    /// The depth of the cone, in m.
    depth_m: f64,
    /// The depth of the bore below the cone, in m.
    #[serde(default)]
    bore_depth_m: f64,
    /// The thickness of the wall and the floor, in m.
    wall_m: f64,
}

/// A round rod, straight or bent into an arc.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RodSpec {
    /// The point where the rod starts, in m.
    #[schemars(with = "[f64; 3]")]
    from_m: Vec3,
    /// A point between the ends of an arc, in m. A segment has none.
    #[schemars(with = "Option<[f64; 3]>")]
    via_m: Option<Vec3>,
    /// The point where the rod ends, in m.
    #[schemars(with = "[f64; 3]")]
    to_m: Vec3,
    /// The radius of the rod's cross-section, in m.
    radius_m: f64,
}

/// A chain of round rods, end to end.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OutlineSpec {
    /// The point where the first rod starts, in m.
    #[schemars(with = "[f64; 3]")]
    from_m: Vec3,
    /// The rods in turn, each of which starts where the one before it ends.
    then: Vec<StrokeSpec>,
    /// The radius of the rods' cross-section, in m.
    radius_m: f64,
}

/// One rod of an outline.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct StrokeSpec {
    /// A point between the rod's ends, in m, which makes it an arc.
    #[schemars(with = "Option<[f64; 3]>")]
    via_m: Option<Vec3>,
    /// The point where the rod ends, in m.
    #[schemars(with = "[f64; 3]")]
    to_m: Vec3,
}

/// What a [`ShapeSpec`] becomes, in the frame of its link.
pub struct BuiltShape {
    /// The pieces that collide.
    pub colliders: Vec<Collider>,
    /// The pieces that are drawn.
    pub visuals: Vec<Visual>,
}

impl ShapeSpec {
    /// Builds the shape. `keys` are the layers that it was read from, which tell the folder that a
    /// mesh's path starts in.
    pub fn build(&self, keys: &Layers, archive: &mut Archive) -> Result<BuiltShape, KeyError> {
        self.check_kind()?;
        let mut mesh_geometry = None;
        let mut colliders = match &self.mesh {
            Some(name) => {
                let (collider, geometry) = self.read_mesh(name, keys, archive).at_key("mesh")?;
                mesh_geometry = Some(geometry);
                vec![collider]
            }
            None => self.primitive_colliders()?,
        };
        let pose = check::pose(self.position_m, self.orientation)?;
        for collider in &mut colliders {
            *collider = collider.transformed(&pose);
            collider.pair = self.pair.as_deref().map(Into::into);
        }
        let drawn = match mesh_geometry {
            Some(mesh) => vec![(pose, mesh)],
            None => colliders.iter().flat_map(Geometry::from_collider).collect(),
        };
        let visual = |(frame_from_shape, geometry)| Visual {
            frame: 0,
            frame_from_shape,
            geometry,
            colour: None,
        };
        let visuals = drawn.into_iter().map(visual).collect();
        Ok(BuiltShape { colliders, visuals })
    }

    fn check_kind(&self) -> Result<(), KeyError> {
        if self.scale.is_some() && self.mesh.is_none() {
            return refuse("scale", "this goes with a mesh");
        }
        let kinds = [
            self.sphere.is_some(),
            self.r#box.is_some(),
            self.cylinder.is_some(),
            self.capsule.is_some(),
            self.ring.is_some(),
            self.plane.is_some(),
            self.socket.is_some(),
            self.mesh.is_some(),
            self.segment.is_some(),
            self.arc.is_some(),
            self.outline.is_some(),
        ];
        if kinds.iter().filter(|is_given| **is_given).count() != 1 {
            return refuse("", format!("give exactly one of {KINDS}"));
        }
        Ok(())
    }

    /// Returns the colliders of any kind of shape but a mesh.
    fn primitive_colliders(&self) -> Result<Vec<Collider>, KeyError> {
        let centred = |shape| Collider::new(shape, Pose::identity());
        let collider = if let Some(radius) = self.sphere {
            let radius_m = length("sphere", radius)?;
            centred(Shape::Sphere { radius_m })
        } else if let Some(edges) = self.r#box {
            let [x, y, z] = edges.map(|edge| length("box", edge));
            let half_m = Vec3::new(x?, y?, z?) / 2.0;
            centred(Shape::Box { half_m })
        } else if let Some([radius, full_length]) = self.cylinder {
            centred(Shape::Cylinder {
                radius_m: length("cylinder", radius)?,
                half_length_m: 0.5 * length("cylinder", full_length)?,
            })
        } else if let Some([radius, full_length]) = self.capsule {
            centred(Shape::Capsule {
                radius_m: length("capsule", radius)?,
                half_length_m: 0.5 * length("capsule", full_length)?,
            })
        } else if let Some([radius, tube_radius]) = self.ring {
            centred(ring(length("ring", radius)?, tube_radius).at_key("ring")?)
        } else if let Some(normal) = self.plane {
            let normal = check::direction("plane", normal)?;
            Collider::new(Shape::Plane, z_along(Vec3::zeros(), normal))
        } else if let Some(socket) = &self.socket {
            return socket.colliders().at_key("socket");
        } else if let Some(rod) = &self.segment {
            rod.collider(false).at_key("segment")?
        } else if let Some(rod) = &self.arc {
            rod.collider(true).at_key("arc")?
        } else if let Some(outline) = &self.outline {
            outline.collider().at_key("outline")?
        } else {
            return refuse("", format!("give exactly one of {KINDS}"));
        };
        Ok(vec![collider])
    }

    /// Returns a mesh's collider, and the mesh as it is drawn.
    fn read_mesh(
        &self,
        name: &str,
        keys: &Layers,
        archive: &mut Archive,
    ) -> Result<(Collider, Geometry), KeyError> {
        let scale = between("", self.scale.unwrap_or(1.0), 1e-9, 1e9)
            .map_err(|fault| KeyError::new("", format!("its scale {}", fault.cause)))?;
        let scale = Vec3::repeat(scale);
        // A mesh is looked for beside the file that names it, so any name in that folder serves.
        let beside = InputFile::Disk(keys.folder_of("mesh").join("shape"));
        let ArchivedMesh { id, path } = archive
            .read_mesh(&beside, name)
            .map_err(|cause| KeyError::with_kind(cause.kind(), cause))?;
        let collider = read_mesh_collider(archive, &beside, name, scale).at_key("")?;
        Ok((collider, Geometry::Mesh { id, scale, path }))
    }
}

impl SocketSpec {
    fn colliders(&self) -> Result<Vec<Collider>, KeyError> {
        let mouth_radius_m = length("mouth_radius_m", self.mouth_radius_m)?;
        let wall_m = length("wall_m", self.wall_m)?;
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
        let floor_pose = Pose::translation(0.0, 0.0, -funnel.length_m - 0.5 * wall_m);
        Ok(vec![
            Collider::new(Shape::Funnel(funnel), Pose::identity()),
            Collider::new(floor, floor_pose),
        ])
    }
}

impl RodSpec {
    fn collider(&self, is_arc: bool) -> Result<Collider, KeyError> {
        match curve(self.from_m, self.via_m, self.to_m)? {
            Curve::Segment { from, to } if !is_arc => {
                let shape = Shape::Capsule {
                    radius_m: length("radius_m", self.radius_m)?,
                    half_length_m: 0.5 * (to - from).norm(),
                };
                Ok(Collider::new(shape, z_along((from + to) / 2.0, to - from)))
            }
            arc @ Curve::Arc { .. } if is_arc => wire(vec![arc], self.radius_m),
            Curve::Segment { .. } | Curve::Arc { .. } => {
                let cause = "an arc has a via_m, a point between its ends, and a segment has none";
                refuse("", cause)
            }
        }
    }
}

impl OutlineSpec {
    fn collider(&self) -> Result<Collider, KeyError> {
        if !(1..=MAX_OUTLINE_RODS).contains(&self.then.len()) {
            let cause = format!("an outline has from 1 to {MAX_OUTLINE_RODS} segments and arcs");
            return refuse("then", cause);
        }
        let mut curves = Vec::new();
        let mut from = self.from_m;
        for (index, stroke) in self.then.iter().enumerate() {
            curves.push(curve(from, stroke.via_m, stroke.to_m).at_key(&format!("then.{index}"))?);
            from = stroke.to_m;
        }
        wire(curves, self.radius_m)
    }
}

/// Returns a ring about x, after checking that its tube is no thicker than the ring is wide.
pub fn ring(radius_m: f64, tube_radius_m: f64) -> Result<Shape, KeyError> {
    Ok(Shape::Ring {
        radius_m,
        tube_radius_m: between("", tube_radius_m, 1e-6, radius_m)?,
    })
}

fn curve(from: Vec3, via: Option<Vec3>, to: Vec3) -> Result<Curve, KeyError> {
    check::position("from_m", from)?;
    check::position("to_m", to)?;
    if (to - from).norm() < 1e-6 {
        return refuse("to_m", "it ends where it begins");
    }
    let Some(via) = via else {
        return Ok(Curve::Segment { from, to });
    };
    let arc = Curve::arc_through(from, check::position("via_m", via)?, to);
    arc.ok_or_else(|| KeyError::new("via_m", "an arc's three points must not lie on one line"))
}

/// Returns a frame at `origin` whose z axis runs along `direction`.
pub fn z_along(origin: Vec3, direction: Vec3) -> Pose {
    let half_turn = Quat::new(Vec3::x() * PI);
    let rotation = Quat::rotation_between(&Vec3::z(), &direction).unwrap_or(half_turn);
    Pose::from_parts(origin.into(), rotation)
}

/// Returns a wire along `curves`, with its frame at the mean of their midpoints.
fn wire(mut curves: Vec<Curve>, radius_m: f64) -> Result<Collider, KeyError> {
    let middle = curves
        .iter()
        .map(|curve| curve.point_and_tangent(0.5).0)
        .sum::<Vec3>()
        / curves.len() as f64;
    for curve in &mut curves {
        match curve {
            Curve::Segment { from, to } => {
                *from -= middle;
                *to -= middle;
            }
            Curve::Arc { centre, .. } => *centre -= middle,
        }
    }
    let wire = Wire::new(curves, length("radius_m", radius_m)?);
    Ok(Collider::new(Shape::Wire(wire.into()), Pose::from(middle)))
}
