//! A URDF file as a checked tree of links.

use super::geometry::{ShapeReader, pose};
use super::{urdf_xml, xacro};
use crate::ReadFiles;
use lodestone_input::{InputError, Source};
use lodestone_model::{Archive, Visual, check};
use lodestone_physics::contact::{Collider, filled};
use lodestone_physics::{MassProperties, Mat3, Pose, Vec3};
use std::collections::{HashMap, HashSet};
use urdf_rs::JointType;

const MAX_LINKS: usize = 2000;

#[derive(Default)]
pub struct Urdf {
    /// The root first, and each link before its children.
    pub links: Vec<UrdfLink>,
    /// Where the root starts, if it hung from a massless link by a floating joint.
    pub start: Pose,
    pub warnings: Vec<String>,
    /// The file's name, and its text unless that came out of xacro.
    place: (String, String),
}

pub struct UrdfLink {
    pub name: String,
    pub mass: MassProperties,
    pub colliders: Vec<Collider>,
    pub visuals: Vec<Visual>,
    /// `None` for the root.
    pub joint: Option<UrdfJoint>,
}

pub struct UrdfJoint {
    pub parent: usize,
    pub origin: Pose,
    /// A unit vector, for the types that have one.
    pub axis: Vec3,
    pub as_written: urdf_rs::Joint,
}

impl Urdf {
    pub fn of_shape((colliders, visuals): (Vec<Collider>, Vec<Visual>), mass_kg: f64) -> Self {
        let link = UrdfLink {
            name: "body".into(),
            mass: filled(&colliders, mass_kg),
            colliders,
            visuals,
            joint: None,
        };
        Self {
            links: vec![link],
            ..Self::default()
        }
    }

    /// A link and all that hangs from it.
    pub fn branch(&self, link: usize) -> std::ops::Range<usize> {
        let is_outside =
            |own: &UrdfLink| own.joint.as_ref().is_none_or(|joint| joint.parent < link);
        link..self.links[link + 1..]
            .iter()
            .position(is_outside)
            .map_or(self.links.len(), |count| link + 1 + count)
    }

    pub fn read(
        source: &Source,
        xacro_args: &[(String, String)],
        archive: &mut Archive,
    ) -> Result<Self, InputError> {
        let text = archive.text(source)?;
        let is_xacro = xacro::is_xacro(source.path(), &text);
        let (xml, mut warnings) = if is_xacro {
            archive.expansion(source, xacro_args)?
        } else {
            (text, Vec::new())
        };
        if !is_xacro && !xacro_args.is_empty() {
            warnings.push("xacro_args have no effect, since this file is plain URDF".into());
        }
        let refuse = |cause: String| InputError::new(source, format!("not valid URDF: {cause}"));
        let urdf_xml::Parsed {
            robot,
            mut undrawn,
            suspicions,
        } = urdf_xml::parse(&xml, !is_xacro).map_err(refuse)?;
        if robot.links.len().max(robot.joints.len()) > MAX_LINKS {
            return Err(InputError::new(
                source,
                format!("a model has at most {MAX_LINKS} links"),
            ));
        }
        let mut urdf = Self {
            place: (
                source.to_string(),
                if is_xacro { String::new() } else { xml },
            ),
            warnings: warnings
                .iter()
                .chain(&suspicions)
                .map(|warning| format!("{source}: {warning}"))
                .collect(),
            ..Self::default()
        };
        // A colour that one link defines may be named by another.
        let of_links = robot
            .links
            .iter()
            .flat_map(|link| &link.visual)
            .flat_map(|visual| &visual.material);
        let materials: Vec<_> = robot.materials.iter().chain(of_links).cloned().collect();
        let mut shapes = ShapeReader {
            source,
            archive,
            materials: &materials,
        };
        for (link, joint) in urdf.in_order(&robot)? {
            let joint = joint.map(|(joint, parent)| {
                read_joint(joint, parent).map_err(|cause| urdf.error("joint", &joint.name, cause))
            });
            let joint = joint.transpose()?;
            let is_fixed = joint
                .as_ref()
                .is_some_and(|own| own.as_written.joint_type == JointType::Fixed);
            let (mass, colliders) = urdf
                .read_link(link, is_fixed, &mut shapes)
                .map_err(|cause| urdf.error("link", &link.name, cause))?;
            let (visuals, faults) = shapes.visuals(link);
            undrawn.extend(
                faults
                    .into_iter()
                    .map(|cause| format!("link '{}': {cause}", link.name)),
            );
            urdf.links.push(UrdfLink {
                name: link.name.clone(),
                mass,
                colliders,
                visuals,
                joint,
            });
        }
        let count = undrawn.len();
        urdf.warnings.extend(
            undrawn
                .first()
                .map(|first| format!("{source}: {count} visual(s) will not be drawn: {first}")),
        );
        urdf.drop_floating_anchor();
        Ok(urdf)
    }

    /// Names an element, with its line if that is known.
    pub fn error(&self, element: &str, name: &str, cause: impl ToString) -> InputError {
        let (file, text) = &self.place;
        let names_it = |at: &usize| {
            let tag = text[*at..].split('>').next().unwrap_or_default();
            tag.split(['"', '\''])
                .skip(1)
                .step_by(2)
                .any(|value| value == name)
        };
        let start = text
            .match_indices(&format!("<{element}"))
            .map(|(at, _)| at)
            .find(names_it);
        let line = start.map_or(String::new(), |at| {
            format!(":{}", text[..at].matches('\n').count() + 1)
        });
        InputError::new(format!("{file}{line}: {element} '{name}'"), cause)
    }

    /// Depth first, each link with its joint and its parent's place in the order.
    fn in_order<'a>(&self, robot: &'a urdf_rs::Robot) -> Result<Vec<Placed<'a>>, InputError> {
        let mut links = HashMap::new();
        if let Some(link) = robot
            .links
            .iter()
            .find(|link| links.insert(link.name.as_str(), *link).is_some())
        {
            return Err(self.error("link", &link.name, "duplicate name"));
        }
        let (mut names, mut joint_above) = (HashSet::new(), HashMap::new());
        for joint in &robot.joints {
            let refuse = |cause: String| Err(self.error("joint", &joint.name, cause));
            if let Some(missing) = [&joint.parent.link, &joint.child.link]
                .into_iter()
                .find(|end| !links.contains_key(end.as_str()))
            {
                return refuse(format!("there is no link '{missing}'"));
            } else if !names.insert(&joint.name) {
                return refuse("duplicate name".into());
            } else if let Some(first) = joint_above.insert(joint.child.link.as_str(), &joint.name) {
                let child = &joint.child.link;
                return refuse(format!(
                    "it makes a cycle, since link '{child}' hangs from joint '{first}' already; close a loop under `loops` in the model's YAML"
                ));
            }
        }
        let mut roots = robot
            .links
            .iter()
            .filter(|link| !joint_above.contains_key(link.name.as_str()));
        let mut waiting: Vec<Placed> = Vec::from_iter(roots.next().map(|root| (root, None)));
        if let Some(second) = roots.next() {
            return Err(self.error(
                "link",
                &second.name,
                format!("no joint connects it to '{}'", waiting[0].0.name),
            ));
        }
        let mut order = Vec::new();
        while let Some(next) = waiting.pop() {
            let below = robot
                .joints
                .iter()
                .rev()
                .filter(|joint| joint.parent.link == next.0.name);
            waiting.extend(
                below.map(|joint| (links[joint.child.link.as_str()], Some((joint, order.len())))),
            );
            order.push(next);
        }
        for (link, _) in &order {
            links.remove(link.name.as_str());
        }
        match robot
            .links
            .iter()
            .find(|link| links.contains_key(link.name.as_str()))
        {
            Some(link) => Err(self.error(
                "link",
                &link.name,
                format!(
                    "joint '{}' and those above it form a cycle",
                    joint_above[link.name.as_str()]
                ),
            )),
            None if order.is_empty() => Err(InputError::new(&self.place.0, "there are no links")),
            None => Ok(order),
        }
    }

    fn read_link(
        &mut self,
        link: &urdf_rs::Link,
        is_fixed: bool,
        shapes: &mut ShapeReader,
    ) -> Result<(MassProperties, Vec<Collider>), String> {
        let urdf_rs::Inertia {
            ixx,
            ixy,
            ixz,
            iyy,
            iyz,
            izz,
        } = link.inertial.inertia;
        let inertia_kg_m2 = Mat3::new(ixx, ixy, ixz, ixy, iyy, iyz, ixz, iyz, izz);
        let mut mass = MassProperties {
            mass_kg: link.inertial.mass.value,
            com_m: Vec3::zeros(),
            inertia_kg_m2,
        };
        // A bare frame, a point mass or a thin rod is fine, as long as every motion has some inertia.
        if is_fixed && mass.mass_kg == 0.0 && inertia_kg_m2 != Mat3::zeros() {
            self.warnings.push(format!(
                "{}: link '{}': it has no mass, so its inertia is left out",
                self.place.0, link.name
            ));
            mass = MassProperties::default();
        } else if mass != MassProperties::default() {
            mass.check_part().map_err(|cause| cause.to_string())?;
        }
        let mut colliders = Vec::new();
        for collision in &link.collision {
            let (collider, stands_for) = shapes.colliders(collision)?;
            self.warnings.extend(
                stands_for.map(|what| format!("{}: link '{}': {what}", self.place.0, link.name)),
            );
            colliders.extend(collider);
        }
        Ok((mass.transformed(&pose(&link.inertial.origin)?), colliders))
    }

    /// `world` and a floating joint are one way to write a free body.
    fn drop_floating_anchor(&mut self) {
        let mut from_root = self
            .links
            .iter()
            .filter_map(|link| link.joint.as_ref())
            .filter(|joint| joint.parent == 0);
        if let (Some(joint), None) = (from_root.next(), from_root.next())
            && joint.as_written.joint_type == JointType::Floating
            && self.links[0].mass.mass_kg == 0.0
            && self.links[0].colliders.is_empty()
        {
            self.start = joint.origin;
            self.links.remove(0);
            self.links[0].joint = None;
            self.links
                .iter_mut()
                .flat_map(|link| &mut link.joint)
                .for_each(|joint| joint.parent -= 1);
        }
    }
}

type Placed<'a> = (&'a urdf_rs::Link, Option<(&'a urdf_rs::Joint, usize)>);

fn read_joint(joint: &urdf_rs::Joint, parent: usize) -> Result<UrdfJoint, String> {
    let axis = match joint.joint_type {
        JointType::Fixed | JointType::Floating | JointType::Spherical => Vec3::x(),
        _ => check::direction("", joint.axis.xyz.0.into())
            .map_err(|_| "its axis is zero or not finite")?,
    };
    let (limit, dynamics) = (
        &joint.limit,
        joint
            .dynamics
            .as_ref()
            .map_or([0.0; 2], |given| [given.damping, given.friction]),
    );
    if limit.lower > limit.upper || limit.lower.is_nan() || limit.upper.is_nan() {
        return Err(format!(
            "its lower limit, {}, must not be above its upper one, {}",
            limit.lower, limit.upper
        ));
    } else if dynamics
        .iter()
        .any(|value| !(0.0..f64::INFINITY).contains(value))
    {
        return Err("its damping and friction must be finite, and not negative".into());
    } else if joint
        .mimic
        .iter()
        .flat_map(|mimic| [mimic.multiplier, mimic.offset])
        .flatten()
        .any(|value| !value.is_finite())
    {
        return Err("its mimic multiplier and offset must be finite".into());
    }
    Ok(UrdfJoint {
        parent,
        origin: pose(&joint.origin)?,
        axis,
        as_written: joint.clone(),
    })
}
