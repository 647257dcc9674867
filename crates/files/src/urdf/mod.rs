//! Reads a URDF or xacro file into a checked tree of links.

mod error;
mod lint;
mod parse;
mod shapes;
mod tree;

use crate::archive::expand_xacro;
use crate::{ReadFiles, is_xacro};
use error::UrdfElementError as Error;
use lodestone_input::{InputError, InputFile};
use lodestone_model::{Archive, Visual, check};
use lodestone_physics::contact::{Collider, uniform_mass_properties};
use lodestone_physics::{MassProperties, Mat3, Pose, Quat, Vec3};
use shapes::ShapeReader;
use std::fmt::Display;
use std::ops::Range;
use urdf_rs::JointType;

const MAX_LINKS: usize = 2000;
/// A greater mass or inertia could overflow as links are merged.
const MAX_MASS_FIGURE: f64 = 1e100;

/// A robot description whose links form one tree, and whose numbers are checked.
#[derive(Default)]
pub struct Urdf {
    /// The links in depth-first order, so the root is first and each link precedes its children.
    pub links: Vec<UrdfLink>,
    /// The root's starting pose, if it hung from a massless link by a floating joint.
    pub start: Pose,
    /// What looks like a mistake, or could not be used as written.
    pub warnings: Vec<String>,
    file_name: String,
    /// The text in which errors look up lines. It is empty if the URDF came out of xacro.
    text: String,
}

/// One link of a [`Urdf`]. Its mass and shapes are in the link's frame.
pub struct UrdfLink {
    /// The link's name in the file.
    pub name: String,
    /// The link's mass properties, which are zero for a bare frame. They are finite, but no body
    /// need be able to have them.
    pub mass: MassProperties,
    /// The shapes with which the link collides.
    pub colliders: Vec<Collider>,
    /// The shapes with which the link is drawn.
    pub visuals: Vec<Visual>,
    /// The joint that the link hangs from, or `None` for the root.
    pub joint: Option<UrdfJoint>,
}

/// The joint between a [`UrdfLink`] and its parent.
pub struct UrdfJoint {
    /// The index of the parent in [`Urdf::links`].
    pub parent: usize,
    /// The pose of the joint's frame in the parent's.
    pub origin: Pose,
    /// The joint's unit axis in its own frame, for the types that have one.
    pub axis: Vec3,
    /// The joint as the file gives it.
    pub as_written: urdf_rs::Joint,
}

impl Urdf {
    /// Creates a description of one link, whose mass is spread evenly through its colliders.
    pub fn from_shape(colliders: Vec<Collider>, visuals: Vec<Visual>, mass_kg: f64) -> Self {
        let link = UrdfLink {
            name: "body".into(),
            mass: uniform_mass_properties(&colliders, mass_kg),
            colliders,
            visuals,
            joint: None,
        };
        Self {
            links: vec![link],
            ..Self::default()
        }
    }

    /// Reads a URDF file, or a xacro file with these names and values for its arguments.
    pub fn read(
        file: &InputFile,
        xacro_args: &[(String, String)],
        archive: &mut Archive,
    ) -> Result<Self, InputError> {
        let mut xml = archive.text(file)?;
        let mut warnings = Vec::new();
        let is_xacro = is_xacro(file.path(), &xml);
        if is_xacro {
            xml = expand_xacro(archive, file, xacro_args, &mut warnings)?;
        } else if !xacro_args.is_empty() {
            warnings.push("xacro_args have no effect, since this file is plain URDF".into());
        }
        let parsed = parse::parse(&xml, !is_xacro)
            .map_err(|cause| InputError::new(file, format!("not valid URDF: {cause}")))?;
        let robot = &parsed.robot;
        if robot.links.len().max(robot.joints.len()) > MAX_LINKS {
            let cause = format!("a model has at most {MAX_LINKS} links");
            return Err(InputError::new(file, cause));
        }
        let mut urdf = Self {
            file_name: file.to_string(),
            text: if is_xacro { String::new() } else { xml },
            ..Self::default()
        };
        for warning in warnings.iter().chain(&parsed.warnings) {
            urdf.warn(warning);
        }
        let mut shapes = ShapeReader::new(file, archive, robot, parsed.dropped_visuals);
        urdf.read_links(robot, &mut shapes)?;
        if let Some(first) = shapes.dropped_visuals.first() {
            let count = shapes.dropped_visuals.len();
            urdf.warn(&format!("{count} visual(s) will not be drawn: {first}"));
        }
        if let Some(first) = shapes.missing_paint.first() {
            let count = shapes.missing_paint.len();
            urdf.warn(&format!(
                "{count} mesh(es) will be drawn without a material or texture: {first}"
            ));
        }
        urdf.drop_floating_anchor();
        Ok(urdf)
    }

    /// Returns the indices of a link and of all that hang from it.
    pub fn subtree(&self, link: usize) -> Range<usize> {
        let is_inside = |other: &&UrdfLink| {
            other
                .joint
                .as_ref()
                .is_some_and(|joint| joint.parent >= link)
        };
        let descendants = self.links[link + 1..].iter().take_while(is_inside).count();
        link..link + 1 + descendants
    }

    /// Creates an error about the `element` (`link` or `joint`) of this `name`, with its line if
    /// that is known.
    pub fn error(&self, element: &str, name: &str, cause: impl ToString) -> InputError {
        InputError::new(self.place(element, name), cause)
    }

    /// Returns a warning about the `element` (`link` or `joint`) of this `name`, with its line if
    /// that is known.
    pub fn warning(&self, element: &str, name: &str, cause: impl Display) -> String {
        format!("{}: {cause}", self.place(element, name))
    }

    fn place(&self, element: &str, name: &str) -> String {
        let mut place = self.file_name.clone();
        for (start, _) in self.text.match_indices(&format!("<{element}")) {
            let tag = self.text[start..].split('>').next().unwrap_or_default();
            let mut quoted_values = tag.split(['"', '\'']).skip(1).step_by(2);
            if quoted_values.any(|value| value == name) {
                place += &format!(":{}", self.text[..start].matches('\n').count() + 1);
                break;
            }
        }
        format!("{place}: {element} '{name}'")
    }

    fn warn(&mut self, warning: &str) {
        self.warnings.push(format!("{}: {warning}", self.file_name));
    }

    fn read_links<'a>(
        &mut self,
        robot: &'a urdf_rs::Robot,
        shapes: &mut ShapeReader<'a>,
    ) -> Result<(), InputError> {
        for tree::TreeLink { link, parent } in tree::depth_first(robot, self)? {
            let joint = match parent {
                Some((joint, parent)) => {
                    let mut read = read_joint(joint, parent)
                        .map_err(|cause| self.error("joint", &joint.name, cause))?;
                    self.clear_negative_dynamics(&mut read.as_written);
                    Some(read)
                }
                None => None,
            };
            let added = self.add_link(link, joint, shapes);
            added.map_err(|cause| self.error("link", &link.name, &cause).of_kind(cause.kind()))?;
        }
        Ok(())
    }

    /// Sets a negative damping or friction, which would add energy without end, to zero.
    fn clear_negative_dynamics(&mut self, joint: &mut urdf_rs::Joint) {
        let Some(dynamics) = &mut joint.dynamics else {
            return;
        };
        for (name, value) in [
            ("damping", &mut dynamics.damping),
            ("friction", &mut dynamics.friction),
        ] {
            if *value < 0.0 {
                let cause = format!("its {name}, {value}, is negative, so it is taken as 0");
                self.warnings
                    .push(self.warning("joint", &joint.name, cause));
                *value = 0.0;
            }
        }
    }

    fn add_link<'a>(
        &mut self,
        link: &'a urdf_rs::Link,
        joint: Option<UrdfJoint>,
        shapes: &mut ShapeReader<'a>,
    ) -> Result<(), Error> {
        let mut warnings = Vec::new();
        let mass = read_mass(&link.inertial)?;
        let mut colliders = Vec::new();
        for collision in &link.collision {
            colliders.extend(shapes.colliders(collision, &mut warnings)?);
        }
        for warning in warnings {
            self.warn(&format!("link '{}': {warning}", link.name));
        }
        self.links.push(UrdfLink {
            name: link.name.clone(),
            mass: mass.transformed(&read_pose(&link.inertial.origin)?),
            colliders,
            visuals: shapes.visuals(link),
            joint,
        });
        Ok(())
    }

    /// Removes a bare root, such as `world`, whose only joint floats. That is one way to write a
    /// free body.
    fn drop_floating_anchor(&mut self) {
        let joints = self.links.iter().filter_map(|link| link.joint.as_ref());
        let root_joints: Vec<&UrdfJoint> = joints.filter(|joint| joint.parent == 0).collect();
        if let [joint] = root_joints[..]
            && joint.as_written.joint_type == JointType::Floating
            && self.links[0].mass.mass_kg == 0.0
            && self.links[0].colliders.is_empty()
        {
            self.start = joint.origin;
            self.links.remove(0);
            self.links[0].joint = None;
            for joint in self.links.iter_mut().filter_map(|link| link.joint.as_mut()) {
                joint.parent -= 1;
            }
        }
    }
}

/// Returns a link's mass properties, in the frame of its `<inertial>` element.
///
/// Whether a body can have them is judged later, once the links on fixed joints are merged.
fn read_mass(inertial: &urdf_rs::Inertial) -> Result<MassProperties, Error> {
    let i = &inertial.inertia;
    let mass = MassProperties {
        mass_kg: inertial.mass.value,
        com_m: Vec3::zeros(),
        inertia_kg_m2: Mat3::new(
            i.ixx, i.ixy, i.ixz, i.ixy, i.iyy, i.iyz, i.ixz, i.iyz, i.izz,
        ),
    };
    let mut figures = mass.inertia_kg_m2.iter().chain([&mass.mass_kg]);
    if !figures.all(|figure| figure.abs() < MAX_MASS_FIGURE) {
        return Err(Error::Mass);
    }
    Ok(mass)
}

fn read_joint(joint: &urdf_rs::Joint, parent: usize) -> Result<UrdfJoint, Error> {
    let axis = match joint.joint_type {
        JointType::Fixed | JointType::Floating | JointType::Spherical => Vec3::x(),
        _ => check::direction("", joint.axis.xyz.0.into()).map_err(|_| Error::Axis)?,
    };
    let urdf_rs::JointLimit { lower, upper, .. } = joint.limit;
    if lower.is_nan() || upper.is_nan() {
        return Err(Error::Limits);
    }
    if let Some(dynamics) = &joint.dynamics
        && !(dynamics.damping.is_finite() && dynamics.friction.is_finite())
    {
        return Err(Error::Dynamics);
    }
    if let Some(mimic) = &joint.mimic
        && !(mimic.multiplier.is_none_or(f64::is_finite) && mimic.offset.is_none_or(f64::is_finite))
    {
        return Err(Error::Mimic);
    }
    Ok(UrdfJoint {
        parent,
        origin: read_pose(&joint.origin)?,
        axis,
        as_written: joint.clone(),
    })
}

fn read_pose(origin: &urdf_rs::Pose) -> Result<Pose, Error> {
    let [roll, pitch, yaw] = origin.rpy.0;
    if !(roll + pitch + yaw).is_finite() {
        return Err(Error::Rpy { roll, pitch, yaw });
    }
    let position = check::position("", origin.xyz.0.into()).map_err(Error::Position)?;
    let rotation = Quat::from_euler_angles(roll, pitch, yaw);
    Ok(Pose::from_parts(position.into(), rotation))
}
