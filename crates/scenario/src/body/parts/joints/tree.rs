//! Turns a URDF's links and joints into a tree of rigid links, merging those on fixed joints.

use super::JointKeys;
use super::axes::{JointSpec, JointTypeOverride};
use crate::body::draft::BodyDraft;
use crate::checks::refuse;
use lodestone_files::urdf::UrdfJoint;
use lodestone_input::{AtKey, KeyError};
use lodestone_model::LinkFrame;
use lodestone_model::check::{self, matches_pattern};
use lodestone_physics::contact::Collider;
use lodestone_physics::multibody::{AxisMotion, JointKind};
use lodestone_physics::{Link, LinkId, Pose, Vec3};
use urdf_rs::JointType;

impl JointKeys {
    /// Gives the body its rigid links and joints, and a frame for each URDF link.
    pub(super) fn build_tree(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        let mechanism = &mut draft.body.mechanism;
        let frames = &mut draft.body.frames;
        for link in &draft.urdf.links {
            let mut frame = LinkFrame {
                name: link.name.clone(),
                link: LinkId(mechanism.links.len()),
                link_from_frame: Pose::identity(),
            };
            let mut zero_pose = Pose::identity();
            if let Some(joint) = &link.joint {
                let kind = self.joint_kind(&link.name, joint)?;
                let parent_from_child = match kind {
                    Some(_) => joint.origin,
                    None => self.fixed_pose(joint)?,
                };
                zero_pose = draft.zero_poses[joint.parent] * parent_from_child;
                let parent = &frames[joint.parent];
                let origin = parent.link_from_frame * parent_from_child;
                if let Some(kind) = kind {
                    let name = &joint.as_written.name;
                    mechanism.linkage.add_joint(name, parent.link, origin, kind);
                } else {
                    frame.link = parent.link;
                    frame.link_from_frame = origin;
                }
            }
            if frame.link.0 == mechanism.links.len() {
                mechanism.links.push(Link::default());
            }
            let rigid_link = &mut mechanism.links[frame.link.0];
            let mass = link.mass.transformed(&frame.link_from_frame);
            rigid_link.mass = rigid_link.mass.joined(&mass);
            for collider in &link.colliders {
                rigid_link.colliders.push(Collider {
                    part: frames.len(),
                    ..collider.transformed(&frame.link_from_frame)
                });
            }
            draft.zero_poses.push(zero_pose);
            frames.push(frame);
        }
        Ok(())
    }

    /// Returns the value that the last entry of `joints` to have one gives this joint, and that
    /// entry's pattern.
    pub(super) fn last_value<T>(
        &self,
        joint: &str,
        value: impl Fn(&JointSpec) -> Option<T>,
    ) -> Option<(&String, T)> {
        let mut entries = self
            .joints
            .iter()
            .rev()
            .filter(|(pattern, _)| matches_pattern(pattern, joint));
        entries.find_map(|(pattern, spec)| Some((pattern, value(spec)?)))
    }

    /// Returns where a fixed joint holds its child, in its parent's frame. A joint that
    /// `type: fixed` locks stays at its `position`.
    fn fixed_pose(&self, joint: &UrdfJoint) -> Result<Pose, KeyError> {
        let name = &joint.as_written.name;
        let Some((pattern, position)) = self.last_value(name, |spec| spec.position) else {
            return Ok(joint.origin);
        };
        check::between(&format!("joints.{pattern}.position"), position, -1e6, 1e6)?;
        let travel = joint.axis * position;
        Ok(match joint.as_written.joint_type {
            JointType::Revolute | JointType::Continuous => joint.origin * Pose::rotation(travel),
            JointType::Prismatic => joint.origin * Pose::from(travel),
            JointType::Fixed | JointType::Floating | JointType::Planar | JointType::Spherical => {
                joint.origin
            }
        })
    }

    /// Returns how the joint that carries the link `child` can move, or `None` if it is fixed.
    fn joint_kind(&self, child: &str, joint: &UrdfJoint) -> Result<Option<JointKind>, KeyError> {
        if let Some(flexible) = self.flexible.values().find(|link| link.moves(child)) {
            let modal_freedoms = vec![AxisMotion::default(); flexible.modes.len()];
            return Ok(Some(JointKind::Series(modal_freedoms)));
        }
        let axis = joint.axis;
        let freedoms = match self.last_value(&joint.as_written.name, |spec| spec.joint_type) {
            Some((_, JointTypeOverride::Fixed)) => return Ok(None),
            Some((_, JointTypeOverride::Ball)) => return Ok(Some(JointKind::Ball)),
            Some((pattern, JointTypeOverride::Cardan)) => {
                let second = cardan_axis(axis, self.joints[pattern].second_axis);
                vec![turn(axis), turn(second.at_key(pattern).at_key("joints")?)]
            }
            None => match joint.as_written.joint_type {
                JointType::Fixed => return Ok(None),
                JointType::Spherical => return Ok(Some(JointKind::Ball)),
                JointType::Floating => return Ok(Some(JointKind::Floating)),
                JointType::Revolute | JointType::Continuous => vec![turn(axis)],
                JointType::Prismatic => vec![slide(axis)],
                JointType::Planar => {
                    // For a normal along z, the two slides are along x and y.
                    let next = Vec3::ith((axis.iamax() + 1) % 3, 1.0);
                    let first = (next - axis * next.dot(&axis)).normalize();
                    vec![slide(first), slide(axis.cross(&first)), turn(axis)]
                }
            },
        };
        Ok(Some(JointKind::Series(freedoms)))
    }
}

/// Returns a cardan joint's second axis, made exactly perpendicular to its first.
fn cardan_axis(first: Vec3, second: Option<Vec3>) -> Result<Vec3, KeyError> {
    if let Ok(second) = check::direction("", second.unwrap_or_default())
        && second.dot(&first).abs() < 1e-6
    {
        return Ok((second - first * second.dot(&first)).normalize());
    }
    let first = first.as_slice();
    let cause = format!("a cardan joint needs a second_axis square to the URDF's axis, {first:?}");
    refuse("", cause)
}

fn slide(slide: Vec3) -> AxisMotion {
    let turn = Vec3::zeros();
    AxisMotion { slide, turn }
}

fn turn(turn: Vec3) -> AxisMotion {
    let slide = Vec3::zeros();
    AxisMotion { slide, turn }
}
