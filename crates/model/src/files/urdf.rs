//! A URDF file as a checked tree of links.

use super::{Source, mesh, package, xacro};
use crate::{InputError, check};
use lodestone_physics::contact::{Collider, Shape};
use lodestone_physics::{MassProperties, Mat3, Pose, Quat, Vec3};
use std::collections::{HashMap, HashSet};
use urdf_rs::{Geometry, JointType};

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
    pub fn of_shape(shape: Shape, mass_kg: f64) -> Self {
        let colliders = vec![Collider { shape, link_from_shape: Pose::identity() }];
        Self {
            links: vec![UrdfLink { name: "body".into(), mass: shape.solid(mass_kg), colliders, joint: None }],
            ..Self::default()
        }
    }

    pub fn read(source: &Source, xacro_args: &[(String, String)]) -> Result<Self, InputError> {
        let text = source.read()?;
        let expanded =
            xacro::is_xacro(source.path(), &text).then(|| xacro::expand(source, &text, xacro_args)).transpose()?;
        let robot = urdf_rs::read_from_string(expanded.as_ref().unwrap_or(&text));
        let robot = robot.map_err(|cause| InputError::new(source, format!("not valid URDF: {cause}")))?;
        if robot.links.len().max(robot.joints.len()) > MAX_LINKS {
            return Err(InputError::new(source, format!("a model has at most {MAX_LINKS} links")));
        }
        let mut urdf = Self {
            place: (source.to_string(), if expanded.is_some() { String::new() } else { text }),
            ..Self::default()
        };
        for (link, joint) in urdf.in_order(&robot)? {
            let joint = joint.map(|(joint, parent)| {
                read_joint(joint, parent).map_err(|cause| urdf.error("joint", &joint.name, cause))
            });
            let joint = joint.transpose()?;
            let (mass, colliders) =
                urdf.read_link(link, source).map_err(|cause| urdf.error("link", &link.name, cause))?;
            urdf.links.push(UrdfLink { name: link.name.clone(), mass, colliders, joint });
        }
        urdf.drop_floating_anchor();
        Ok(urdf)
    }

    /// Names an element, with its line if that is known.
    pub fn error(&self, element: &str, name: &str, cause: impl ToString) -> InputError {
        let (file, text) = &self.place;
        let names_it = |at: &usize| {
            let tag = text[*at..].split('>').next().unwrap_or_default();
            tag.split(['"', '\'']).skip(1).step_by(2).any(|value| value == name)
        };
        let start = text.match_indices(&format!("<{element}")).map(|(at, _)| at).find(names_it);
        let line = start.map_or(String::new(), |at| format!(":{}", text[..at].matches('\n').count() + 1));
        InputError::new(format!("{file}{line}: {element} '{name}'"), cause)
    }

    /// Depth first, each link with its joint and its parent's place in the order.
    fn in_order<'a>(&self, robot: &'a urdf_rs::Robot) -> Result<Vec<Placed<'a>>, InputError> {
        let mut links = HashMap::new();
        if let Some(link) = robot.links.iter().find(|link| links.insert(link.name.as_str(), *link).is_some()) {
            return Err(self.error("link", &link.name, "duplicate name"));
        }
        let (mut names, mut joint_above) = (HashSet::new(), HashMap::new());
        for joint in &robot.joints {
            let refuse = |cause: String| Err(self.error("joint", &joint.name, cause));
            if let Some(missing) =
                [&joint.parent.link, &joint.child.link].into_iter().find(|end| !links.contains_key(end.as_str()))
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
        let mut roots = robot.links.iter().filter(|link| !joint_above.contains_key(link.name.as_str()));
        let mut waiting: Vec<Placed> = Vec::from_iter(roots.next().map(|root| (root, None)));
        if let Some(second) = roots.next() {
            return Err(self.error("link", &second.name, format!("no joint connects it to '{}'", waiting[0].0.name)));
        }
        let mut order = Vec::new();
        while let Some(next) = waiting.pop() {
            let below = robot.joints.iter().rev().filter(|joint| joint.parent.link == next.0.name);
            waiting.extend(below.map(|joint| (links[joint.child.link.as_str()], Some((joint, order.len())))));
            order.push(next);
        }
        for (link, _) in &order {
            links.remove(link.name.as_str());
        }
        match robot.links.iter().find(|link| links.contains_key(link.name.as_str())) {
            Some(link) => Err(self.error(
                "link",
                &link.name,
                format!("joint '{}' and those above it form a cycle", joint_above[link.name.as_str()]),
            )),
            None if order.is_empty() => Err(InputError::new(&self.place.0, "there are no links")),
            None => Ok(order),
        }
    }

    fn read_link(&mut self, link: &urdf_rs::Link, source: &Source) -> Result<(MassProperties, Vec<Collider>), String> {
        let urdf_rs::Inertia { ixx, ixy, ixz, iyy, iyz, izz } = link.inertial.inertia;
        let inertia_kg_m2 = Mat3::new(ixx, ixy, ixz, ixy, iyy, iyz, ixz, iyz, izz);
        let mass = MassProperties { mass_kg: link.inertial.mass.value, com_m: Vec3::zeros(), inertia_kg_m2 };
        // A bare frame, a point mass or a thin rod is fine, as long as every motion has some inertia.
        if mass != MassProperties::default() {
            mass.check_part().map_err(|cause| cause.to_string())?;
        }
        let mut colliders = Vec::new();
        for collision in &link.collision {
            let (shape, centre, stands_for) = read_shape(&collision.geometry, source)?;
            let warning = stands_for.map(|what| format!("{}: link '{}': {what}", self.place.0, link.name));
            self.warnings.extend(warning);
            let link_from_shape = pose(&collision.origin)? * Pose::from(centre);
            colliders.extend(shape.map(|shape| Collider { shape, link_from_shape }));
        }
        Ok((mass.transformed(&pose(&link.inertial.origin)?), colliders))
    }

    /// `world` and a floating joint are one way to write a free body.
    fn drop_floating_anchor(&mut self) {
        let mut from_root = self.links.iter().filter_map(|link| link.joint.as_ref()).filter(|joint| joint.parent == 0);
        if let (Some(joint), None) = (from_root.next(), from_root.next())
            && joint.as_written.joint_type == JointType::Floating
            && self.links[0].mass.mass_kg == 0.0
            && self.links[0].colliders.is_empty()
        {
            self.start = joint.origin;
            self.links.remove(0);
            self.links[0].joint = None;
            self.links.iter_mut().flat_map(|link| &mut link.joint).for_each(|joint| joint.parent -= 1);
        }
    }
}

type Placed<'a> = (&'a urdf_rs::Link, Option<(&'a urdf_rs::Joint, usize)>);

fn read_joint(joint: &urdf_rs::Joint, parent: usize) -> Result<UrdfJoint, String> {
    let axis = match joint.joint_type {
        JointType::Fixed | JointType::Floating | JointType::Spherical => Vec3::x(),
        _ => check::direction("", joint.axis.xyz.0.into()).map_err(|_| "its axis is zero or not finite")?,
    };
    let (limit, dynamics) =
        (&joint.limit, joint.dynamics.as_ref().map_or([0.0; 2], |given| [given.damping, given.friction]));
    if limit.lower > limit.upper || limit.lower.is_nan() || limit.upper.is_nan() {
        return Err(format!("its lower limit, {}, must not be above its upper one, {}", limit.lower, limit.upper));
    } else if dynamics.iter().any(|value| !(0.0..f64::INFINITY).contains(value)) {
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
    Ok(UrdfJoint { parent, origin: pose(&joint.origin)?, axis, as_written: joint.clone() })
}

/// The shape, its centre, and a warning if it only stands in for the real one.
fn read_shape(geometry: &Geometry, source: &Source) -> Result<(Option<Shape>, Vec3, Option<String>), String> {
    let length = |metres: f64| check::length("", metres).map_err(|fault| format!("a collision size {}", fault.cause));
    let cuboid = |size: Vec3| {
        Ok::<_, String>(Some(Shape::Box { half_m: Vec3::new(length(size.x)?, length(size.y)?, length(size.z)?) / 2.0 }))
    };
    let boxed = |what: &str| Some(format!("its {what} collides as the box that holds it"));
    Ok(match geometry {
        &Geometry::Sphere { radius } => (Some(Shape::Sphere { radius_m: length(radius)? }), Vec3::zeros(), None),
        Geometry::Box { size } => (cuboid(size.0.into())?, Vec3::zeros(), None),
        &Geometry::Cylinder { radius, length } => (
            cuboid(Vec3::new(2.0 * radius, 2.0 * radius, length))?,
            Vec3::zeros(),
            boxed("cylinder").map(|warning| warning + "; a wheel that must roll needs a sphere, or `tyres`"),
        ),
        &Geometry::Capsule { radius, length } => {
            (cuboid(Vec3::new(0.0, 0.0, length).add_scalar(2.0 * radius))?, Vec3::zeros(), boxed("capsule"))
        }
        Geometry::Mesh { filename, scale } => {
            let path = package::resolve(filename, source.path())?;
            if !mesh::is_readable(&path) {
                return Ok((
                    None,
                    Vec3::zeros(),
                    Some(format!("{filename} is neither STL nor OBJ, and does not collide")),
                ));
            }
            let mesh = mesh::read(&path, scale.map_or(Vec3::repeat(1.0), |scale| scale.0.into()))?;
            // A flat mesh still needs some thickness.
            let size = (mesh.most - mesh.least).map(|edge| edge.max(1e-4));
            (cuboid(size)?, (mesh.least + mesh.most) / 2.0, boxed(&format!("mesh of {} triangles", mesh.triangles)))
        }
    })
}

fn pose(origin: &urdf_rs::Pose) -> Result<Pose, String> {
    let ([roll, pitch, yaw], position) = (origin.rpy.0, origin.xyz.0);
    if !(roll + pitch + yaw).is_finite() {
        return Err(format!("rpy must be finite, got {roll} {pitch} {yaw}"));
    }
    let position = check::position("", position.into()).map_err(|fault| fault.cause)?;
    Ok(Pose::from_parts(position.into(), Quat::from_euler_angles(roll, pitch, yaw)))
}
