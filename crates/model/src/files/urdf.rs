//! A URDF file as one rigid body.

use super::Source;
use crate::{Frame, InputError, check};
use lodestone_physics::contact::{Collider, Shape};
use lodestone_physics::{LinkId, MassProperties, Mat3, Pose, Quat, Vec3};
use urdf_rs::{Geometry, JointType, Robot};

#[derive(Clone, Default)]
pub struct Structure {
    pub mass: MassProperties,
    pub colliders: Vec<Collider>,
    /// Every link, the root first.
    pub frames: Vec<Frame>,
    /// The root is ROS's massless `world` link.
    pub anchored: bool,
    pub warnings: Vec<String>,
}

struct File<'a> {
    source: &'a Source,
    text: &'a str,
}

pub fn read(source: &Source) -> Result<Structure, InputError> {
    let text = source.read()?;
    let robot = urdf_rs::read_from_string(&text)
        .map_err(|cause| InputError::new(source, format!("not valid URDF: {cause}")))?;
    let file = File { source, text: &text };
    let mut structure = Structure { frames: file.frames(&robot)?, ..Structure::default() };
    for link in &robot.links {
        let root_from_link =
            structure.frames.iter().find(|frame| frame.name == link.name).map(|frame| frame.link_from_frame);
        let root_from_link = root_from_link.ok_or_else(|| file.error("link", &link.name, "its joints form a cycle"))?;
        structure.add_link(link, &root_from_link).map_err(|cause| file.error("link", &link.name, cause))?;
        structure.anchored |=
            link.name == "world" && structure.frames[0].name == "world" && link.inertial.mass.value == 0.0;
    }
    structure.warnings.iter_mut().for_each(|warning| *warning = format!("{source}: {warning}"));
    Ok(structure)
}

impl File<'_> {
    fn error(&self, element: &str, name: &str, cause: impl ToString) -> InputError {
        let names_it = |at: &usize| {
            let tag = self.text[*at..].split('>').next().unwrap_or_default();
            tag.split(['"', '\'']).skip(1).step_by(2).any(|value| value == name)
        };
        let start = self.text.match_indices(&format!("<{element}")).map(|(at, _)| at).find(names_it);
        let line = start.map_or(String::new(), |at| format!(":{}", self.text[..at].matches('\n').count() + 1));
        InputError::new(format!("{}{line}: {element} '{name}'", self.source), cause)
    }

    /// Each link that hangs from the root, with its pose there.
    fn frames(&self, robot: &Robot) -> Result<Vec<Frame>, InputError> {
        for (index, link) in robot.links.iter().enumerate() {
            if robot.links[..index].iter().any(|earlier| earlier.name == link.name) {
                return Err(self.error("link", &link.name, "duplicate name"));
            }
        }
        for (index, joint) in robot.joints.iter().enumerate() {
            let refuse = |cause: String| Err(self.error("joint", &joint.name, cause));
            let ends = [&joint.parent.link, &joint.child.link];
            if let Some(missing) = ends.into_iter().find(|end| robot.links.iter().all(|link| link.name != **end)) {
                return refuse(format!("there is no link '{missing}'"));
            } else if robot.joints[..index].iter().any(|earlier| earlier.child.link == joint.child.link) {
                return refuse(format!("link '{}' already has a parent", joint.child.link));
            } else if joint.joint_type != JointType::Fixed {
                return refuse("only fixed joints are simulated; make this one type=\"fixed\"".into());
            }
        }
        let roots = robot.links.iter().filter(|link| robot.joints.iter().all(|joint| joint.child.link != link.name));
        let root = match roots.map(|link| link.name.as_str()).collect::<Vec<_>>()[..] {
            [root] => root,
            [] => {
                return Err(InputError::new(
                    self.source,
                    "there is no root link: none at all, or the joints form a cycle",
                ));
            }
            [first, second, ..] => {
                return Err(self.error("link", second, format!("no joint connects it to '{first}'")));
            }
        };
        let mut frames = vec![Frame { name: root.into(), link: LinkId::ROOT, link_from_frame: Pose::identity() }];
        let mut next = 0;
        while let Some(parent) = frames.get(next).cloned() {
            for joint in robot.joints.iter().filter(|joint| joint.parent.link == parent.name) {
                let origin = pose(&joint.origin).map_err(|cause| self.error("joint", &joint.name, cause))?;
                frames.push(Frame {
                    name: joint.child.link.clone(),
                    link_from_frame: parent.link_from_frame * origin,
                    ..parent
                });
            }
            next += 1;
        }
        Ok(frames)
    }
}

impl Structure {
    fn add_link(&mut self, link: &urdf_rs::Link, root_from_link: &Pose) -> Result<(), String> {
        let urdf_rs::Inertia { ixx, ixy, ixz, iyy, iyz, izz } = link.inertial.inertia;
        let inertia_kg_m2 = Mat3::new(ixx, ixy, ixz, ixy, iyy, iyz, ixz, iyz, izz);
        let mass = MassProperties { mass_kg: link.inertial.mass.value, com_m: Vec3::zeros(), inertia_kg_m2 };
        // A bare frame or a point mass is fine, as long as the whole has an inertia.
        if inertia_kg_m2 != Mat3::zeros() || !(0.0..f64::INFINITY).contains(&mass.mass_kg) {
            mass.check().map_err(|cause| cause.to_string())?;
        }
        self.mass = self.mass.joined(&mass.transformed(&(root_from_link * pose(&link.inertial.origin)?)));

        let length =
            |metres: f64| check::length("", metres).map_err(|fault| format!("a collision size {}", fault.cause));
        for collision in &link.collision {
            let shape = match collision.geometry {
                Geometry::Sphere { radius } => Shape::Sphere { radius_m: length(radius)? },
                Geometry::Box { size } => {
                    Shape::Box { half_m: Vec3::new(length(size[0])?, length(size[1])?, length(size[2])?) / 2.0 }
                }
                _ => {
                    self.warnings.push(format!(
                        "link '{}': only boxes and spheres collide, so one shape is left out",
                        link.name
                    ));
                    continue;
                }
            };
            self.colliders.push(Collider { shape, link_from_shape: root_from_link * pose(&collision.origin)? });
        }
        Ok(())
    }
}

fn pose(origin: &urdf_rs::Pose) -> Result<Pose, String> {
    let ([roll, pitch, yaw], position) = (origin.rpy.0, origin.xyz.0);
    if !(roll + pitch + yaw).is_finite() {
        return Err(format!("rpy must be finite, got {roll} {pitch} {yaw}"));
    }
    let position = check::position("", position.into()).map_err(|fault| fault.cause)?;
    Ok(Pose::from_parts(position.into(), Quat::from_euler_angles(roll, pitch, yaw)))
}
