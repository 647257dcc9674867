//! Links, the kinds of their joints, and each subsystem's formalism.

use super::Assembly;
use super::keys::{FormalismSpec, JointShape};
use lodestone_files::urdf::UrdfJoint;
use lodestone_input::{Fault, Under};
use lodestone_model::check::matches;
use lodestone_model::{Frame, check};
use lodestone_physics::contact::Collider;
use lodestone_physics::multibody::{Axis, Formalism, Freedom, JointKind};
use lodestone_physics::{Link, LinkId, Pose, Vec3};
use urdf_rs::JointType;

impl Assembly<'_> {
    /// A link on a fixed joint is merged into its parent.
    pub(super) fn add_links(&mut self) -> Result<(), Fault> {
        for link in &self.urdf.links {
            let mut frame = Frame {
                name: link.name.clone(),
                link: LinkId(self.mechanism.links.len()),
                link_from_frame: Pose::identity(),
            };
            let mut zero_pose = Pose::identity();
            if let Some(joint) = &link.joint {
                let kind = self.joint_kind(&link.name, joint)?;
                let parent_from_child = if kind.is_some() {
                    joint.origin
                } else {
                    self.fixed_pose(joint)?
                };
                zero_pose = self.zero_poses[joint.parent] * parent_from_child;
                let parent = &self.frames[joint.parent];
                let (carrier, origin) = (parent.link, parent.link_from_frame * parent_from_child);
                match kind {
                    Some(kind) => self.mechanism.linkage.add_joint(
                        &joint.as_written.name,
                        carrier,
                        origin,
                        kind,
                    ),
                    None => (frame.link, frame.link_from_frame) = (carrier, origin),
                }
            }
            self.zero_poses.push(zero_pose);
            self.mechanism.links.resize_with(
                self.mechanism.links.len().max(frame.link.0 + 1),
                Link::default,
            );
            let merged = &mut self.mechanism.links[frame.link.0];
            merged.mass = merged
                .mass
                .joined(&link.mass.transformed(&frame.link_from_frame));
            let moved = |own: &Collider| Collider {
                part: self.frames.len(),
                ..own.moved(&frame.link_from_frame)
            };
            merged.colliders.extend(link.colliders.iter().map(moved));
            self.frames.push(frame);
        }
        Ok(())
    }

    /// Where a fixed joint holds its child, in its parent's frame. One that `type: fixed` locks stays at its `position`.
    fn fixed_pose(&self, joint: &UrdfJoint) -> Result<Pose, Fault> {
        let mut specs = self
            .spec
            .joints
            .iter()
            .filter(|(pattern, _)| matches(pattern, &joint.as_written.name));
        let Some((pattern, spec)) = specs.rfind(|(_, spec)| spec.position.is_some()) else {
            return Ok(joint.origin);
        };
        let position = check::between("position", spec.position.unwrap_or(0.0), -1e6, 1e6);
        let travel = joint.axis * position.under(pattern).under("joints")?;
        Ok(match joint.as_written.joint_type {
            JointType::Revolute | JointType::Continuous => joint.origin * Pose::rotation(travel),
            JointType::Prismatic => joint.origin * Pose::from(travel),
            _ => joint.origin,
        })
    }

    /// `None` for one that is fixed.
    fn joint_kind(&self, child: &str, joint: &UrdfJoint) -> Result<Option<JointKind>, Fault> {
        let (name, axis) = (&joint.as_written.name, joint.axis);
        let slide = |slide: Vec3| Freedom {
            slide,
            turn: Vec3::zeros(),
        };
        let turn = |turn: Vec3| Freedom {
            slide: Vec3::zeros(),
            turn,
        };
        if let Some(modes) = self
            .spec
            .flexible
            .values()
            .find_map(|flexible| flexible.modes_at(child))
        {
            return Ok(Some(JointKind::Series(vec![Freedom::default(); modes])));
        }
        let reshaped = self
            .spec
            .joints
            .iter()
            .rfind(|(pattern, spec)| spec.shape.is_some() && matches(pattern, name));
        let freedoms = match (
            reshaped.and_then(|(pattern, spec)| Some((pattern, spec.shape?, spec.second_axis))),
            &joint.as_written.joint_type,
        ) {
            (Some((_, JointShape::Ball, _)), _) | (None, JointType::Spherical) => {
                return Ok(Some(JointKind::Ball));
            }
            (Some((_, JointShape::Fixed, _)), _) | (None, JointType::Fixed) => return Ok(None),
            (None, JointType::Floating) => return Ok(Some(JointKind::Floating)),
            (Some((pattern, JointShape::Cardan, second_axis)), _) => {
                let second = check::direction("", second_axis.unwrap_or_default())
                    .ok()
                    .filter(|second| second.dot(&axis).abs() < 1e-6);
                let needed = || {
                    format!(
                        "a cardan joint needs a second_axis square to the URDF's axis, {:?}",
                        axis.as_slice()
                    )
                };
                let second = second.ok_or_else(needed).under(pattern).under("joints")?;
                vec![
                    turn(axis),
                    turn((second - axis * second.dot(&axis)).normalize()),
                ]
            }
            (None, JointType::Revolute | JointType::Continuous) => vec![turn(axis)],
            (None, JointType::Prismatic) => vec![slide(axis)],
            (None, JointType::Planar) => {
                // For a normal along z, these are x and y.
                let next = Vec3::ith((axis.iamax() + 1) % 3, 1.0);
                let first = (next - axis * next.dot(&axis)).normalize();
                vec![slide(first), slide(axis.cross(&first)), turn(axis)]
            }
        };
        Ok(Some(JointKind::Series(freedoms)))
    }

    /// A formalism holds from its link down, and a tree has only one.
    pub(super) fn choose_formalisms(&mut self) -> Result<(), Fault> {
        let mut chosen = vec![None; self.mechanism.links.len()];
        chosen[0] = Some(self.spec.formalism);
        for (name, &formalism) in self.spec.subsystems {
            chosen[self.frames[self.frame(name).under(name).under("subsystems")?]
                .link
                .0] = Some(formalism);
        }
        let default_coupling = self.spec.coupling.coupling().under("coupling")?;
        let (linkage, mut tree_roots) = (&mut self.mechanism.linkage, vec![0]);
        let mut of_trees = chosen.clone();
        for (joint, link) in linkage.joints.iter_mut().zip(1..) {
            let formalism = chosen[link].or(chosen[joint.parent.0]);
            let is_modal = linkage.axes[joint.axes()].iter().any(Axis::is_modal);
            let own =
                self.spec.joints.iter().rfind(|(pattern, spec)| {
                    spec.coupling.is_some() && matches(pattern, &joint.name)
                });
            let own = own.and_then(|(pattern, spec)| {
                Some(
                    spec.coupling?
                        .coupling()
                        .under("coupling")
                        .under(pattern)
                        .under("joints"),
                )
            });
            if !is_modal && joint.kind != JointKind::Floating {
                joint.coupling = own
                    .transpose()?
                    .or((formalism == Some(FormalismSpec::Couplings)).then_some(default_coupling));
            }
            let root = if joint.is_loose() {
                link
            } else {
                tree_roots[joint.parent.0]
            };
            if !is_modal
                && root != link
                && ![formalism, Some(FormalismSpec::Couplings)].contains(&of_trees[root])
            {
                let cause = format!(
                    "a subsystem must begin at a floating joint or a coupling; give joint '{}' a `coupling`",
                    joint.name
                );
                return Err(Fault::new("subsystems", cause));
            }
            (chosen[link], of_trees[root]) =
                (formalism, if is_modal { of_trees[root] } else { formalism });
            tree_roots.push(root);
        }
        let solver = |&root: &usize| match of_trees[root] {
            Some(FormalismSpec::Recursive) => Formalism::Recursive,
            Some(FormalismSpec::Minimal) => Formalism::Minimal,
            Some(FormalismSpec::MinimalWithoutVelocityTerms) => {
                Formalism::MinimalWithoutVelocityTerms
            }
            _ => Formalism::Auto,
        };
        linkage.formalisms = tree_roots.iter().map(solver).collect();
        Ok(())
    }
}
