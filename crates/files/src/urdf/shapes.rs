//! Reads the shapes of a URDF's links: those that collide, and those that are drawn.

use super::error::UrdfElementError as Error;
use super::read_pose;
use crate::archive::{paint_warning, read_textured_mesh};
use crate::{MeshColliderError, read_mesh_collider};
use indexmap::IndexSet;
use lodestone_input::InputFile;
use lodestone_model::{Archive, Geometry, Visual, check};
use lodestone_physics::contact::{Collider, MeshError, Shape};
use lodestone_physics::{Pose, Vec3};
use urdf_rs::Geometry as Element;

/// The least edge, radius or length of a shape that collides.
const MIN_SIZE_M: f64 = 1e-6;

/// Reads the `<collision>` and `<visual>` elements of one robot, and the meshes that they name.
pub struct ShapeReader<'a> {
    file: &'a InputFile,
    archive: &'a mut Archive,
    /// The materials that a visual may name: the robot's, and then those of its links.
    materials: Vec<&'a urdf_rs::Material>,
    /// The reason for each visual that cannot be drawn.
    pub dropped_visuals: Vec<String>,
    /// The reason for each mesh whose material or texture cannot be read.
    pub missing_paint: IndexSet<String>,
}

impl<'a> ShapeReader<'a> {
    /// Creates a reader for `robot`, from which the parser has dropped `dropped_visuals` already.
    pub fn new(
        file: &'a InputFile,
        archive: &'a mut Archive,
        robot: &'a urdf_rs::Robot,
        dropped_visuals: Vec<String>,
    ) -> Self {
        let visuals = robot.links.iter().flat_map(|link| &link.visual);
        let link_materials = visuals.filter_map(|visual| visual.material.as_ref());
        let materials = robot.materials.iter().chain(link_materials).collect();
        Self {
            file,
            archive,
            materials,
            dropped_visuals,
            missing_paint: IndexSet::new(),
        }
    }

    /// Returns the colliders of a `<collision>`, and warns if it has no size.
    pub fn colliders(
        &mut self,
        collision: &urdf_rs::Collision,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Collider>, Error> {
        let origin = read_pose(&collision.origin)?;
        let mut size = |metres| repaired_size(metres, warnings);
        let shape = match collision.geometry {
            // This is how files say that a link has no shape.
            Element::Sphere { radius: 0.0 }
            | Element::Cylinder { radius: 0.0, .. }
            | Element::Capsule { radius: 0.0, .. }
            | Element::Box {
                size: urdf_rs::Vec3([0.0, 0.0, 0.0]),
            } => {
                warnings.push("a shape of no size does not collide".into());
                return Ok(Vec::new());
            }
            Element::Sphere { radius }
            | Element::Capsule {
                radius,
                length: 0.0,
            } => Shape::Sphere {
                radius_m: collision_size(size(radius))?,
            },
            Element::Box { size: edges } => collision_box(edges.0.map(size).into())?,
            Element::Cylinder { radius, length } => Shape::Cylinder {
                radius_m: collision_size(size(radius))?,
                half_length_m: collision_size(size(length))? / 2.0,
            },
            Element::Capsule { radius, length } => Shape::Capsule {
                radius_m: collision_size(size(radius))?,
                half_length_m: collision_size(size(length))? / 2.0,
            },
            Element::Mesh {
                ref filename,
                scale,
            } => return self.mesh_colliders(filename, scale, origin, warnings),
        };
        Ok(vec![Collider::new(shape, origin)])
    }

    fn mesh_colliders(
        &mut self,
        uri: &str,
        scale: Option<urdf_rs::Vec3>,
        origin: Pose,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Collider>, Error> {
        match read_mesh_collider(self.archive, self.file, uri, mesh_scale(scale)?) {
            Ok(collider) => Ok(vec![collider.transformed(&origin)]),
            // A scale of zero, like a size of zero, is how files say that a link has no shape.
            Err(
                error @ MeshColliderError::Unusable {
                    cause: MeshError::NoArea,
                    ..
                },
            ) => {
                warnings.push(error.to_string());
                Ok(Vec::new())
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Returns a link's `<visual>` elements, or else the true shapes of its `<collision>` ones.
    ///
    /// A visual never stops a run. One that cannot be drawn goes to [`Self::dropped_visuals`].
    pub fn visuals(&mut self, link: &'a urdf_rs::Link) -> Vec<Visual> {
        let mut visuals = Vec::new();
        for visual in &link.visual {
            let colour = self.colour(visual);
            match self.draw(
                &visual.origin,
                &visual.geometry,
                colour,
                self.texture(visual),
            ) {
                Ok(parts) => visuals.extend(parts),
                Err(cause) => self
                    .dropped_visuals
                    .push(format!("link '{}': {cause}", link.name)),
            }
        }
        if visuals.is_empty() {
            for collision in &link.collision {
                let parts = self.draw(&collision.origin, &collision.geometry, None, None);
                visuals.extend(parts.unwrap_or_default());
            }
        }
        visuals
    }

    /// Returns the colour of a visual's material, or else that of the first with the same name.
    fn colour(&self, visual: &urdf_rs::Visual) -> Option<[f64; 4]> {
        let material = visual.material.as_ref()?;
        let mut namesakes = self
            .materials
            .iter()
            .filter(|other| other.name == material.name);
        let by_name = || namesakes.find_map(|other| other.color.as_ref());
        let rgba = material.color.as_ref().or_else(by_name)?.rgba.0;
        let clamp = |x: f64| if x.is_nan() { 1.0 } else { x.clamp(0.0, 1.0) };
        Some(rgba.map(clamp))
    }

    /// Returns the image file of a visual's material, or else that of the first with the same name.
    fn texture(&self, visual: &'a urdf_rs::Visual) -> Option<&'a str> {
        let material = visual.material.as_ref()?;
        let mut namesakes = self
            .materials
            .iter()
            .filter(|other| other.name == material.name);
        let by_name = || namesakes.find_map(|&other| other.texture.as_ref());
        Some(&material.texture.as_ref().or_else(by_name)?.filename)
    }

    fn draw(
        &mut self,
        origin: &urdf_rs::Pose,
        element: &Element,
        colour: Option<[f64; 4]>,
        texture: Option<&str>,
    ) -> Result<Vec<Visual>, Error> {
        let origin = read_pose(origin)?;
        let at_z = |z_m: f64, geometry| Visual {
            frame: 0,
            frame_from_shape: origin * Pose::translation(0.0, 0.0, z_m),
            geometry,
            colour,
        };
        let geometry = match *element {
            Element::Sphere { radius } => visual_sphere(radius)?,
            Element::Box { size } => {
                let [x, y, z] = size.0.map(visual_size);
                let size_m = Vec3::new(x?, y?, z?);
                Geometry::Box { size_m }
            }
            Element::Cylinder { radius, length } => visual_cylinder(radius, length)?,
            Element::Capsule { radius, length } => {
                return Ok(vec![
                    at_z(0.0, visual_cylinder(radius, length)?),
                    at_z(-length / 2.0, visual_sphere(radius)?),
                    at_z(length / 2.0, visual_sphere(radius)?),
                ]);
            }
            Element::Mesh {
                ref filename,
                scale,
            } => {
                let mesh = read_textured_mesh(self.archive, self.file, filename, texture)?;
                self.missing_paint
                    .extend(paint_warning(self.archive, &mesh));
                Geometry::Mesh {
                    id: mesh.id,
                    scale: mesh_scale(scale)?,
                    path: mesh.path,
                }
            }
        };
        Ok(vec![at_z(0.0, geometry)])
    }
}

/// Returns the size of a collision shape without its sign, and no less than [`MIN_SIZE_M`].
fn repaired_size(metres: f64, warnings: &mut Vec<String>) -> f64 {
    if metres >= MIN_SIZE_M || metres.is_nan() {
        return metres;
    }
    let repaired = metres.abs().max(MIN_SIZE_M);
    warnings.push(format!(
        "a collision size of {metres:?} m is taken as {repaired:?} m"
    ));
    repaired
}

fn collision_size(metres: f64) -> Result<f64, Error> {
    check::length("", metres).map_err(Error::CollisionSize)
}

fn collision_box(edges_m: Vec3) -> Result<Shape, Error> {
    for &edge_m in &edges_m {
        collision_size(edge_m)?;
    }
    let half_m = edges_m / 2.0;
    Ok(Shape::Box { half_m })
}

fn visual_size(metres: f64) -> Result<f64, Error> {
    check::between("", metres, 0.0, 1e6).map_err(Error::VisualSize)
}

fn visual_sphere(radius: f64) -> Result<Geometry, Error> {
    visual_size(radius).map(|radius_m| Geometry::Sphere { radius_m })
}

fn visual_cylinder(radius: f64, length: f64) -> Result<Geometry, Error> {
    Ok(Geometry::Cylinder {
        radius_m: visual_size(radius)?,
        length_m: visual_size(length)?,
    })
}

fn mesh_scale(scale: Option<urdf_rs::Vec3>) -> Result<Vec3, Error> {
    let scale = scale.map_or([1.0; 3], |scale| scale.0);
    if !scale.iter().all(|factor| factor.is_finite()) {
        return Err(Error::MeshScale);
    }
    Ok(scale.into())
}
