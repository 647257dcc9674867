//! A URDF link's shapes: what collides, and what is drawn.

use crate::ReadFiles;
use lodestone_input::Source;
use lodestone_model::{Archive, Geometry, Visual, check};
use lodestone_physics::contact::{Collider, Shape};
use lodestone_physics::{Pose, Quat, Vec3};

pub struct ShapeReader<'a> {
    pub source: &'a Source,
    pub archive: &'a mut Archive,
    /// Those that the robot names for its links to use.
    pub materials: &'a [urdf_rs::Material],
}

impl ShapeReader<'_> {
    /// With a warning if they only stand in for the real shape.
    pub fn colliders(
        &mut self,
        given: &urdf_rs::Collision,
    ) -> Result<(Vec<Collider>, Option<String>), String> {
        let size = |metres: f64| {
            check::length("", metres).map_err(|fault| format!("a collision size {}", fault.cause))
        };
        let cuboid = |edges: Vec3| {
            Ok::<_, String>(Shape::Box {
                half_m: Vec3::new(size(edges.x)?, size(edges.y)?, size(edges.z)?) / 2.0,
            })
        };
        let origin = pose(&given.origin)?;
        let shape = match &given.geometry {
            // It is how files say that a link has no shape.
            urdf_rs::Geometry::Sphere { radius: 0.0 }
            | urdf_rs::Geometry::Box {
                size: urdf_rs::Vec3([0.0, 0.0, 0.0]),
            } => {
                return Ok((
                    Vec::new(),
                    Some("a shape of no size does not collide".into()),
                ));
            }
            &urdf_rs::Geometry::Sphere { radius } => Shape::Sphere {
                radius_m: size(radius)?,
            },
            urdf_rs::Geometry::Box { size } => cuboid(size.0.into())?,
            &urdf_rs::Geometry::Cylinder { radius, length } => Shape::Cylinder {
                radius_m: size(radius)?,
                half_length_m: size(length)? / 2.0,
            },
            &urdf_rs::Geometry::Capsule {
                radius,
                length: 0.0,
            } => Shape::Sphere {
                radius_m: size(radius)?,
            },
            &urdf_rs::Geometry::Capsule { radius, length } => Shape::Capsule {
                radius_m: size(radius)?,
                half_length_m: size(length)? / 2.0,
            },
            urdf_rs::Geometry::Mesh { filename, scale } => {
                if ![".stl", ".obj"]
                    .iter()
                    .any(|ending| filename.trim().to_lowercase().ends_with(ending))
                {
                    return Ok((
                        Vec::new(),
                        Some(format!(
                            "{filename} is neither STL nor OBJ, and does not collide"
                        )),
                    ));
                }
                let file = self.archive.mesh_file(self.source, filename)?;
                let (mesh, scale) = (
                    self.archive
                        .meshes
                        .get(&file.id?)
                        .ok_or("its mesh is missing")?,
                    mesh_scale(scale)?,
                );
                let cause = match mesh.pieces(scale) {
                    Ok(pieces) => {
                        return Ok((pieces.iter().map(|own| own.moved(&origin)).collect(), None));
                    }
                    Err(cause) => cause,
                };
                // Many a robot's URDF gives its visual mesh for collision too, and must still open.
                let [a, b] = [mesh.least, mesh.most].map(|corner| corner.component_mul(&scale));
                let holder = cuboid((b - a).map(|edge| edge.abs().max(1e-4)))?;
                let warning = format!(
                    "{filename} collides as the box that holds it, since {cause}; its loads mean little"
                );
                return Ok((
                    vec![Collider::new(holder, origin * Pose::from((a + b) / 2.0))],
                    Some(warning),
                ));
            }
        };
        Ok((vec![Collider::new(shape, origin)], None))
    }

    /// Its `<visual>` elements, or else the true shapes of its `<collision>` ones. Looks never stop a
    /// run, so for those that cannot be drawn there is only the reason.
    pub fn visuals(&mut self, link: &urdf_rs::Link) -> (Vec<Visual>, Vec<String>) {
        let (mut visuals, mut faults) = (Vec::new(), Vec::new());
        for given in &link.visual {
            match self.visual(
                &given.origin,
                &given.geometry,
                self.colour(given.material.as_ref()),
            ) {
                Ok(parts) => visuals.extend(parts),
                Err(cause) => faults.push(cause),
            }
        }
        if visuals.is_empty() {
            let shapes = link
                .collision
                .iter()
                .flat_map(|given| self.visual(&given.origin, &given.geometry, None));
            visuals.extend(shapes.flatten());
        }
        (visuals, faults)
    }

    fn colour(&self, material: Option<&urdf_rs::Material>) -> Option<[f64; 4]> {
        let own = material?;
        let mut named = [own]
            .into_iter()
            .chain(self.materials)
            .filter(|material| material.name == own.name);
        let rgba = named.find_map(|material| material.color.as_ref())?.rgba.0;
        Some(rgba.map(|part| {
            if part.is_nan() {
                1.0
            } else {
                part.clamp(0.0, 1.0)
            }
        }))
    }

    fn visual(
        &mut self,
        origin: &urdf_rs::Pose,
        geometry: &urdf_rs::Geometry,
        colour: Option<[f64; 4]>,
    ) -> Result<Vec<Visual>, String> {
        let size = |metres: f64| {
            check::between("", metres, 0.0, 1e6).map_err(|fault| format!("a size {}", fault.cause))
        };
        let origin = pose(origin)?;
        let at = |z_m: f64, geometry| Visual {
            frame: 0,
            frame_from_shape: origin * Pose::translation(0.0, 0.0, z_m),
            geometry,
            colour,
        };
        let ball = |radius: f64| size(radius).map(|radius_m| Geometry::Sphere { radius_m });
        let rod = |radius, length| {
            Ok::<_, String>(at(
                0.0,
                Geometry::Cylinder {
                    radius_m: size(radius)?,
                    length_m: size(length)?,
                },
            ))
        };
        Ok(match geometry {
            &urdf_rs::Geometry::Sphere { radius } => vec![at(0.0, ball(radius)?)],
            &urdf_rs::Geometry::Box {
                size: urdf_rs::Vec3([x, y, z]),
            } => {
                vec![at(
                    0.0,
                    Geometry::Box {
                        size_m: Vec3::new(size(x)?, size(y)?, size(z)?),
                    },
                )]
            }
            &urdf_rs::Geometry::Cylinder { radius, length } => vec![rod(radius, length)?],
            &urdf_rs::Geometry::Capsule { radius, length } => {
                vec![
                    rod(radius, length)?,
                    at(-length / 2.0, ball(radius)?),
                    at(length / 2.0, ball(radius)?),
                ]
            }
            urdf_rs::Geometry::Mesh { filename, scale } => {
                let file = self.archive.mesh_file(self.source, filename)?;
                vec![at(
                    0.0,
                    Geometry::Mesh {
                        id: file.id?,
                        scale: mesh_scale(scale)?,
                        path: file.path,
                    },
                )]
            }
        })
    }
}

fn mesh_scale(given: &Option<urdf_rs::Vec3>) -> Result<Vec3, String> {
    let scale = given.map_or([1.0; 3], |scale| scale.0);
    if scale.iter().all(|part| part.is_finite()) {
        Ok(scale.into())
    } else {
        Err("a mesh's scale is not finite".into())
    }
}

pub fn pose(origin: &urdf_rs::Pose) -> Result<Pose, String> {
    let ([roll, pitch, yaw], position) = (origin.rpy.0, origin.xyz.0);
    if !(roll + pitch + yaw).is_finite() {
        return Err(format!("rpy must be finite, got {roll} {pitch} {yaw}"));
    }
    let position = check::position("", position.into()).map_err(|fault| fault.cause)?;
    Ok(Pose::from_parts(
        position.into(),
        Quat::from_euler_angles(roll, pitch, yaw),
    ))
}
