//! Bodies' equations of motion in one pose, in the form that an implicit step needs: the mass
//! matrix, each link's Jacobian, and the forces on joints that may be stiff.

use super::elements::weighted_sum;
use super::spatial_algebra::split_spatial;
use super::{JointAxis, JointDrive, JointState, LinkageState, MultibodyDynamics, SpringDamper};
use crate::{BodyId, Mechanism, Vec3};
use std::ops::Range;

/// A constraint is held by an inertia this many times that of its DOFs.
const CONSTRAINT_PENALTY: f64 = 1e7;
/// The time in which a constraint's error is taken back.
const CONSTRAINT_RECOVERY_S: f64 = 0.02;

/// One degree of freedom, in world axes.
#[derive(Clone, Copy, Debug)]
pub struct VelocityDof {
    /// The next DOF toward the root, which moves every link that this one does.
    pub parent: Option<usize>,
    /// The angular velocity that a unit rate of the DOF gives.
    pub turn: Vec3,
    /// The velocity that a unit rate gives to the point `reference`.
    pub slide: Vec3,
    pub reference: Vec3,
    pub velocity: f64,
    /// The DOF's acceleration with no force of contact.
    pub acceleration: f64,
    /// The DOF's entry on the diagonal of the mass matrix.
    pub inertia: f64,
    /// How far a surface moves for a unit of the DOF.
    pub lever_m: f64,
}

/// An entry of the mass matrix off its diagonal. It stands for its mirror image too.
#[derive(Clone, Copy, Debug)]
pub struct MassCoupling {
    pub dofs: [usize; 2],
    pub inertia: f64,
}

/// The law of a force that acts on one weighted sum of DOFs.
#[derive(Clone, Copy, Debug)]
pub enum ElementLaw {
    /// A servo or a motor.
    Drive {
        body: BodyId,
        axis: usize,
        drive: JointDrive,
    },
    /// The stops at the lower and the upper limit of an axis.
    Stops {
        limits: [f64; 2],
        spring: SpringDamper,
    },
    /// A spring that is relaxed at a position of zero.
    Spring(SpringDamper),
    /// A compliant gear, a clutch or dry friction, whose position is its twist.
    Gear { spring: SpringDamper, capacity: f64 },
    /// A rigid loop or gear, whose position is its error.
    Constraint { inertia: f64, acceleration: f64 },
}

/// A force on a weighted sum of DOFs, which may be too stiff to be held over a step.
#[derive(Clone, Debug)]
pub struct StiffElement {
    /// Its range in [`VelocityModel::terms`].
    pub terms: Range<usize>,
    pub law: ElementLaw,
    /// The position and the velocity of the sum as the step begins.
    pub start: JointState,
    /// The part of the element's effort that [`VelocityDof::acceleration`] has in it already.
    pub start_effort: f64,
}

/// The equations of motion of several bodies, whose DOFs are numbered together.
#[derive(Clone, Debug, Default)]
pub struct VelocityModel {
    pub dofs: Vec<VelocityDof>,
    pub couplings: Vec<MassCoupling>,
    /// The last DOF of each link of each body in turn, or `None` for a link that is fixed.
    pub link_dofs: Vec<Option<usize>>,
    pub elements: Vec<StiffElement>,
    /// The terms of the elements' sums, each a DOF and its ratio.
    pub terms: Vec<(usize, f64)>,
}

impl VelocityModel {
    /// Allocates ahead for that many DOFs.
    pub fn reserve(&mut self, dofs: usize) {
        self.dofs.reserve(dofs);
        self.couplings.reserve(8 * dofs);
        self.link_dofs.reserve(dofs);
        self.elements.reserve(4 * dofs);
        self.terms.reserve(4 * dofs);
    }

    /// Removes every body.
    pub fn clear(&mut self) {
        self.dofs.clear();
        self.couplings.clear();
        self.link_dofs.clear();
        self.elements.clear();
        self.terms.clear();
    }

    /// Returns a DOF, and those between it and its root.
    #[inline]
    pub fn chain(&self, last: Option<usize>) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(last, |dof| self.dofs[*dof].parent)
    }

    fn add_element(
        &mut self,
        terms: impl IntoIterator<Item = (usize, f64)>,
        law: ElementLaw,
        start: JointState,
        start_effort: f64,
    ) {
        let first = self.terms.len();
        self.terms.extend(terms);
        self.elements.push(StiffElement {
            terms: first..self.terms.len(),
            law,
            start,
            start_effort,
        });
    }
}

/// An element's effort at the end of a step.
#[derive(Clone, Copy, Debug, Default)]
pub struct ElementEffort {
    pub effort: f64,
    /// How much the effort falls for a unit rise in the final velocity. It is never negative.
    pub damping: f64,
}

impl StiffElement {
    /// Returns the effort at the end of a step of `step_s` that ends at `velocity`. `axis_of` looks
    /// up an axis of a body.
    #[inline]
    pub fn effort<'a>(
        &self,
        step_s: f64,
        velocity: f64,
        axis_of: impl Fn(BodyId, usize) -> &'a JointAxis,
    ) -> ElementEffort {
        let position = self.start.position + step_s * velocity;
        let linear = |spring: SpringDamper, stretch: f64, rate: f64| ElementEffort {
            effort: spring.force(stretch, rate),
            damping: spring.damping + step_s * spring.stiffness,
        };
        match self.law {
            ElementLaw::Drive { body, axis, drive } => {
                self.drive_effort(axis_of(body, axis), drive, step_s, velocity)
            }
            ElementLaw::Stops { limits, spring } => {
                let beyond = |position: f64| position - position.clamp(limits[0], limits[1]);
                let stretch = beyond(position);
                let stop = linear(
                    spring,
                    stretch,
                    (stretch - beyond(self.start.position)) / step_s,
                );
                // A stop pushes, and never pulls.
                if stop.effort * stretch < 0.0 {
                    stop
                } else {
                    ElementEffort::default()
                }
            }
            ElementLaw::Spring(spring) => linear(spring, position, velocity),
            ElementLaw::Gear { spring, capacity } => {
                let gripping = linear(spring, position, velocity);
                if gripping.effort.abs() <= capacity {
                    return gripping;
                }
                // The slope of the chord from zero, and not the level tangent, keeps Newton's
                // method from leaping across the narrow range in which the gear grips.
                let scale = capacity / gripping.effort.abs();
                ElementEffort {
                    effort: gripping.effort * scale,
                    damping: gripping.damping * scale,
                }
            }
            ElementLaw::Constraint {
                inertia,
                acceleration,
            } => {
                let wanted = step_s * acceleration - self.start.position / CONSTRAINT_RECOVERY_S;
                ElementEffort {
                    effort: (wanted - velocity) * (inertia / step_s),
                    damping: inertia / step_s,
                }
            }
        }
    }

    /// Returns a drive's effort. Its law has many limits, so its slope is a finite difference.
    fn drive_effort(
        &self,
        axis: &JointAxis,
        drive: JointDrive,
        step_s: f64,
        velocity: f64,
    ) -> ElementEffort {
        const DIFFERENCE: f64 = 1e-7;
        let is_integrating = drive.is_servo() && !axis.servo.is_compliant;
        let observer_damping = if is_integrating {
            drive.observer(axis).damping
        } else {
            0.0
        };
        let effort_at = |velocity: f64| {
            let integral = drive.integral - observer_damping * (velocity - self.start.velocity);
            let position = self.start.position + step_s * velocity;
            JointDrive { integral, ..drive }.effort(axis, &JointState { position, velocity })
        };
        let effort = effort_at(velocity);
        let damping = (effort - effort_at(velocity + DIFFERENCE)) / DIFFERENCE;
        ElementEffort {
            effort,
            damping: damping.max(0.0),
        }
    }
}

/// One evaluation of a mechanism's equations of motion.
pub struct MechanismEvaluation<'a> {
    pub body: BodyId,
    pub mechanism: &'a Mechanism,
    /// The drives and the inputs.
    pub controls: &'a LinkageState,
    pub y: &'a [f64],
    /// The derivatives of `y`.
    pub rates: &'a [f64],
    /// The lever of each position and velocity in `y`.
    pub levers_m: &'a [f64],
}

impl MultibodyDynamics {
    /// Adds the mechanism to a model. [`Self::derivatives`] must last have been that `evaluation`,
    /// and no joint may be a coupling.
    pub(crate) fn add_to_model(
        &mut self,
        evaluation: &MechanismEvaluation,
        model: &mut VelocityModel,
    ) {
        let first = model.dofs.len();
        self.add_dofs(evaluation, model);
        self.add_mass_matrix(evaluation.mechanism, first, model);
        self.add_joint_elements(evaluation, first, model);
        for (row, &error, &bias) in self.constraints.rows() {
            let terms = (first..).zip(row.iter().copied());
            let terms = terms.filter(|(_, ratio)| *ratio != 0.0);
            let squares = terms.clone().map(|(_, ratio)| ratio * ratio).sum::<f64>();
            let inertias = terms.clone().map(|(dof, _)| model.dofs[dof].inertia);
            let inertia = CONSTRAINT_PENALTY * inertias.fold(0.0, f64::max) / squares.max(1e-12);
            let acceleration = -bias;
            let law = ElementLaw::Constraint {
                inertia,
                acceleration,
            };
            let start = JointState {
                position: error,
                velocity: 0.0,
            };
            model.add_element(terms, law, start, 0.0);
        }
    }

    fn add_dofs(&self, evaluation: &MechanismEvaluation, model: &mut VelocityModel) {
        let first = model.dofs.len();
        let subspaces = self.layout.dofs.iter().zip(&self.kinematics.subspaces);
        for ((dof, subspace), entry) in subspaces.zip(self.velocities()) {
            let (turn, slide) = split_spatial(subspace);
            model.dofs.push(VelocityDof {
                parent: dof.parent.map(|parent| first + parent),
                turn,
                slide,
                reference: self.kinematics.reference(&self.layout, dof.link),
                velocity: evaluation.y[entry],
                acceleration: evaluation.rates[entry],
                inertia: dof.armature,
                lever_m: evaluation.levers_m[entry],
            });
        }
        for link in 0..self.layout.links.len() {
            let last = self.layout.last_dof(link);
            model.link_dofs.push(last.map(|dof| first + dof));
        }
    }

    /// Fills in the mass matrix by the composite-rigid-body algorithm.
    fn add_mass_matrix(&mut self, mechanism: &Mechanism, first: usize, model: &mut VelocityModel) {
        self.update_inertias(mechanism);
        let dofs = &self.layout.dofs;
        let subspaces = &self.kinematics.subspaces;
        let composites = &mut self.solver.inertias;
        for (index, dof) in dofs.iter().enumerate().rev() {
            let composite = composites[index];
            let momentum = composite.momentum(&subspaces[index]);
            model.dofs[first + index].inertia += subspaces[index].dot(&momentum);
            for ancestor in std::iter::successors(dof.parent, |ancestor| dofs[*ancestor].parent) {
                model.couplings.push(MassCoupling {
                    dofs: [first + index, first + ancestor],
                    inertia: subspaces[ancestor].dot(&momentum),
                });
            }
            if let Some(parent) = dof.parent {
                composites[parent].add(&composite);
            }
        }
    }

    fn add_joint_elements(
        &self,
        evaluation: &MechanismEvaluation,
        first: usize,
        model: &mut VelocityModel,
    ) {
        let linkage = &evaluation.mechanism.linkage;
        let joints = self.joints();
        let on_dof =
            |(axis, ratio): (usize, f64)| Some((first + self.layout.axis_dofs[axis]?, ratio));
        for (index, axis) in linkage.axes.iter().enumerate() {
            let joint = joints[index];
            let drive = evaluation.controls.drives[index];
            if drive.mode != super::DriveMode::Free {
                let law = ElementLaw::Drive {
                    body: evaluation.body,
                    axis: index,
                    drive,
                };
                model.add_element(on_dof((index, 1.0)), law, joint, drive.effort(axis, &joint));
            }
            if let Some(limits) = axis.stop_positions() {
                let spring = axis.stop;
                let law = ElementLaw::Stops { limits, spring };
                model.add_element(on_dof((index, 1.0)), law, joint, axis.stop_effort(&joint));
            }
        }
        for element in &linkage.joint_springs {
            let terms = element.terms.iter().copied();
            let mut start = weighted_sum(terms.clone(), joints);
            start.position -= element.rest;
            let effort = element.spring.force(start.position, start.velocity);
            let law = ElementLaw::Spring(element.spring);
            model.add_element(terms.filter_map(on_dof), law, start, effort);
        }
        let twists = &evaluation.y[self.velocities().end..];
        for (gear, &twist) in linkage.gears.iter().zip(twists) {
            if let Some(spring) = gear.spring {
                let (factor, capacity) = gear.setting(&evaluation.controls.inputs);
                let terms = gear.shifted_terms(factor);
                let mut start = weighted_sum(terms.clone(), joints);
                start.position = twist;
                let effort = spring
                    .force(twist, start.velocity)
                    .clamp(-capacity, capacity);
                let law = ElementLaw::Gear { spring, capacity };
                model.add_element(terms.filter_map(on_dof), law, start, effort);
            }
        }
    }

    /// Writes into `end` the engine's state after an implicit Euler step of `step_s` from `y`, which
    /// ends at these `velocities`. Forward kinematics must last have been run on `y`.
    pub(crate) fn implicit_euler_step(
        &self,
        evaluation: &MechanismEvaluation,
        step_s: f64,
        velocities: &[f64],
        end: &mut [f64],
    ) {
        let MechanismEvaluation { mechanism, y, .. } = *evaluation;
        let entries = self.velocities();
        let axis_rate =
            |axis: usize| self.layout.axis_dofs[axis].map_or(0.0, |dof| velocities[dof]);
        self.position_rates(
            mechanism,
            y,
            velocities,
            axis_rate,
            &mut end[..entries.start],
        );
        for (position, start) in end[..entries.start].iter_mut().zip(y) {
            *position = start + step_s * *position;
        }
        end[entries.clone()].copy_from_slice(velocities);
        for (gear, entry) in mechanism.linkage.gears.iter().zip(entries.end..) {
            if let Some(spring) = gear.spring {
                let (factor, capacity) = gear.setting(&evaluation.controls.inputs);
                let terms = gear.shifted_terms(factor);
                let slip: f64 = terms.map(|(axis, ratio)| ratio * axis_rate(axis)).sum();
                let effort = spring.force(y[entry] + step_s * slip, slip);
                let effort = effort.clamp(-capacity, capacity);
                end[entry] = (spring.damping * y[entry] - step_s * effort)
                    / (spring.damping + step_s * spring.stiffness);
            }
        }
    }
}
