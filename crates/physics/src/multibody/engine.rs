//! A mechanism's equations of motion, y′ = f(y). Once made, an engine never allocates.
//!
//! `y` holds the positions (axes, then free links), the velocities (one per degree of freedom),
//! and the strains.

use super::constraints::Constraints;
use super::forces::Forces;
use super::kinematics::Kinematics;
use super::layout::{Inertia, Layout, Spatial, halves, spatial};
use super::minimal::Minimal;
use super::recursive::Recursive;
use super::{Formalism, Frame, Freedom, JointState, LinkageState, Road};
use crate::spatial::{rotation_vector_rate, shorten};
use crate::{
    BodyState, LinkState, MassProperties, Mechanism, Pose, Quat, Vec3, Wrench, rotation_vector,
};
use nalgebra::Rotation3;
use std::ops::Range;

/// Solves M·a = f for every tree, each by its own formalism.
#[derive(Clone)]
pub(super) struct Solver {
    pub inertias: Vec<Inertia>,
    minimal: Minimal,
    recursive: Recursive,
}

impl Solver {
    pub fn solve(&mut self, layout: &Layout, motions: &[Spatial], values: &mut [f64]) {
        for tree in &layout.trees {
            match tree.formalism {
                _ if values[tree.dofs.clone()].iter().all(|value| *value == 0.0) => {}
                Formalism::Recursive => {
                    self.recursive
                        .solve(tree.dofs.clone(), &layout.dofs, motions, values)
                }
                _ => self.minimal.solve(tree.dofs.clone(), &layout.dofs, values),
            }
        }
    }
}

#[derive(Clone)]
pub struct Engine {
    pub(super) layout: Layout,
    pub(super) now: Kinematics,
    pub(super) forces: Forces,
    pub(super) solver: Solver,
    pub(super) constraints: Constraints,
    /// Each link's mass in world axes, with its centre measured from its frame's origin.
    masses: Vec<MassProperties>,
    branch_loads: Vec<Spatial>,
    correction: Vec<f64>,
    position_change: Vec<f64>,
    strains: usize,
}

fn three(values: &[f64], first: usize) -> Vec3 {
    Vec3::from_column_slice(&values[first..first + 3])
}

fn set_three(values: &mut [f64], first: usize, vector: Vec3) {
    values[first..first + 3].copy_from_slice(vector.as_slice());
}

impl Engine {
    pub fn new(mechanism: &Mechanism) -> Self {
        let (layout, linkage) = (Layout::new(mechanism), &mechanism.linkage);
        let (links, axes, dofs) = (mechanism.links.len(), linkage.axes.len(), layout.dofs.len());
        let is_minimal = |dof: usize| {
            layout.trees[layout.links[layout.dofs[dof].link].tree].formalism != Formalism::Recursive
        };
        let mut motions = vec![Spatial::zeros(); dofs];
        for place in layout.links.iter().filter(|place| place.free.is_some()) {
            (0..6).for_each(|index| {
                motions[place.dofs.start + index] = Spatial::ith((index + 3) % 6, 1.0)
            });
        }
        let frames = vec![Frame::default(); links];
        Self {
            now: Kinematics {
                links: frames.clone(),
                joints: vec![JointState::default(); axes],
                motions,
                ideal: frames,
                measured: vec![Freedom::default(); axes],
            },
            forces: Forces {
                on_links: vec![Wrench::default(); links],
                on_axes: vec![0.0; axes],
            },
            solver: Solver {
                inertias: vec![Inertia::default(); dofs],
                minimal: Minimal::new(&layout.dofs, is_minimal),
                recursive: Recursive::new(dofs),
            },
            constraints: Constraints::new(linkage, dofs),
            masses: vec![MassProperties::default(); links],
            branch_loads: vec![Spatial::zeros(); dofs],
            correction: vec![0.0; dofs],
            position_change: vec![0.0; layout.positions],
            strains: linkage.strain_count(),
            layout,
        }
    }

    pub fn state_size(&self) -> usize {
        self.velocities().end + self.strains
    }

    /// Where the velocities lie in `y`. Before them are the positions.
    pub fn velocities(&self) -> Range<usize> {
        self.layout.positions..self.layout.positions + self.layout.dofs.len()
    }

    /// Where in `y` an axis's velocity lies, unless its joint is a coupling.
    pub fn axis_velocity(&self, axis: usize) -> Option<usize> {
        self.layout.axis_dofs[axis].map(|dof| self.layout.positions + dof)
    }

    /// As last located.
    pub fn links(&self) -> &[Frame] {
        &self.now.links
    }

    /// One per axis, as last located.
    pub(crate) fn joints(&self) -> &[JointState] {
        &self.now.joints
    }

    /// What an axis turns about, in world axes and as last located. It is zero for a slide.
    pub(super) fn axis_turn(&self, axis: usize) -> Vec3 {
        self.layout.axis_dofs[axis].map_or(self.now.measured[axis].turn, |dof| {
            halves(&self.now.motions[dof]).0
        })
    }

    /// Fills `y` from `state`, and locates it.
    pub fn pack(&mut self, mechanism: &Mechanism, state: &BodyState, y: &mut [f64]) {
        let (root, first_velocity) = (state.root(), self.layout.positions);
        self.now.links[0] = Frame::from(&root);
        for (axis, joint) in state.linkage.joints.iter().enumerate() {
            y[axis] = joint.position;
            self.axis_velocity(axis)
                .into_iter()
                .for_each(|index| y[index] = joint.velocity);
        }
        let free = std::iter::once(&root).chain(&state.linkage.loose);
        for (tree, link) in self.layout.trees.iter().zip(free) {
            let Some(first) = self.layout.links[tree.root.0].free else {
                continue;
            };
            set_three(y, first, link.pose.translation.vector);
            set_three(y, first + 3, rotation_vector(&link.pose.rotation));
            set_three(y, first_velocity + tree.dofs.start, link.velocity);
            set_three(y, first_velocity + tree.dofs.start + 3, link.omega);
        }
        y[self.velocities().end..self.state_size()].copy_from_slice(&state.linkage.strains);
        self.locate(mechanism, y);
    }

    /// `y` must be the one last located.
    pub fn unpack(&self, y: &[f64], state: &mut BodyState) {
        state.linkage.joints.copy_from_slice(&self.now.joints);
        state
            .linkage
            .strains
            .copy_from_slice(&y[self.velocities().end..self.state_size()]);
        for (index, tree) in self.layout.trees.iter().enumerate() {
            let (Some(first), frame) = (
                self.layout.links[tree.root.0].free,
                &self.now.links[tree.root.0],
            ) else {
                continue;
            };
            let mut rotation = Quat::new(three(y, first + 3));
            if index == 0 && rotation.dot(&state.pose.rotation) < 0.0 {
                // The same attitude, without a jump in a plot of the quaternion.
                rotation = Quat::new_unchecked(-*rotation);
            }
            let link = LinkState {
                pose: Pose::from_parts(frame.origin.into(), rotation),
                velocity: frame.velocity,
                omega: frame.omega,
            };
            match index.checked_sub(1) {
                Some(loose) => state.linkage.loose[loose] = link,
                None => {
                    (
                        state.pose,
                        state.velocity_world,
                        state.angular_velocity_world,
                    ) = (link.pose, link.velocity, link.omega)
                }
            }
        }
    }

    /// The outward sweep: every link's pose and velocity, and every freedom's motion.
    pub fn locate(&mut self, mechanism: &Mechanism, y: &[f64]) {
        let (layout, now, velocities) = (&self.layout, &mut self.now, &y[self.layout.positions..]);
        for ((joint, dof), &position) in now.joints.iter_mut().zip(&layout.axis_dofs).zip(y) {
            *joint = JointState {
                position,
                velocity: dof.map_or(0.0, |dof| velocities[dof]),
            };
        }
        for (link, place) in layout.links.iter().enumerate() {
            if let Some(first) = place.free {
                let (axes, origin) = (
                    Rotation3::new(three(y, first + 3)).into_inner(),
                    three(y, first),
                );
                let (velocity, omega) = (
                    three(velocities, place.dofs.start),
                    three(velocities, place.dofs.start + 3),
                );
                now.links[link] = Frame {
                    axes,
                    origin,
                    velocity,
                    omega,
                    ..Frame::default()
                };
            }
            let Some(joint) = link
                .checked_sub(1)
                .map(|index| &mechanism.linkage.joints[index])
            else {
                continue;
            };
            let (parent, axes) = (now.links[joint.parent.0], joint.axes());
            if place.free.is_none() {
                let reference = now.reference(layout, link);
                now.links[link] = parent.through(
                    joint,
                    &now.joints[axes],
                    |index, Freedom { slide, turn }, pivot| {
                        now.motions[place.dofs.start + index] =
                            spatial(turn, slide + (pivot - reference).cross(&turn));
                    },
                );
            } else if joint.coupling.is_some() {
                let ideal = parent.through(joint, &now.joints[axes.clone()], |index, free, _| {
                    now.measured[axes.start + index] = free
                });
                let child = &now.links[link];
                let (drift, spin) = (
                    child.velocity - ideal.velocity_at(child.origin),
                    child.omega - ideal.omega,
                );
                axes.for_each(|axis| {
                    now.joints[axis].velocity =
                        now.measured[axis].slide.dot(&drift) + now.measured[axis].turn.dot(&spin)
                });
                now.ideal[link] = ideal;
            }
        }
    }

    /// f(y), for the `y` last located. `outside` has a load for each link, in world axes about its centre of mass.
    pub fn rates(
        &mut self,
        mechanism: &Mechanism,
        state: &LinkageState,
        road: &Road,
        y: &[f64],
        outside: &[Wrench],
        rates: &mut [f64],
    ) {
        let velocities = self.velocities();
        let (position_rates, rest) = rates.split_at_mut(velocities.start);
        let (accelerations, strain_rates) = rest.split_at_mut(velocities.len());
        self.position_rates(
            mechanism,
            y,
            &y[velocities.clone()],
            |axis| self.now.joints[axis].velocity,
            position_rates,
        );
        self.weigh(mechanism);
        self.forces.clear();
        for (link, (frame, mass)) in self.now.links.iter().zip(&self.masses).enumerate() {
            let mut load = outside[link];
            if self.layout.trees[self.layout.links[link].tree].formalism
                != Formalism::MinimalWithoutVelocityTerms
            {
                let (omega, alpha) = (&frame.omega, &frame.angular_bias);
                load.force -= (frame.bias
                    + alpha.cross(&mass.com_m)
                    + omega.cross(&omega.cross(&mass.com_m)))
                    * mass.mass_kg;
                load.torque -=
                    mass.inertia_kg_m2 * alpha + omega.cross(&(mass.inertia_kg_m2 * omega));
            }
            self.forces.on_links[link] = load.shifted(-mass.com_m);
        }
        self.forces.add_elements(
            &mechanism.linkage,
            state,
            &self.now,
            road,
            &y[velocities.end..],
            strain_rates,
        );
        self.generalise(accelerations);
        self.solver
            .solve(&self.layout, &self.now.motions, accelerations);
        if !self.constraints.is_empty() {
            self.factor_constraints(mechanism);
            self.constraints
                .enforce(accelerations, |constraints, row| constraints.biases[row]);
        }
    }

    /// After a step: closes the loops again, by the change of least kinetic energy, and keeps
    /// rotation vectors short. It leaves `y` to be located anew, and returns whether that may have changed.
    pub(crate) fn tidy(&mut self, mechanism: &Mechanism, y: &mut [f64]) -> bool {
        // Runge-Kutta keeps a gear's tie by itself, since that is linear.
        let mut has_changed = mechanism
            .linkage
            .loops
            .iter()
            .any(|closure| closure.coupling.is_none());
        if has_changed {
            self.locate(mechanism, y);
            self.weigh(mechanism);
            self.factor_constraints(mechanism);
            self.close_loops(mechanism, y);
            self.constraints.enforce(
                &mut y[self.layout.positions..][..self.layout.dofs.len()],
                |_, _| 0.0,
            );
        }
        let free = self
            .layout
            .links
            .iter()
            .filter_map(|place| Some(place.free? + 3));
        for first in mechanism.linkage.ball_axes().chain(free) {
            let before = three(y, first);
            shorten(&mut y[first..first + 3]);
            has_changed |= three(y, first) != before;
        }
        has_changed
    }

    /// Momentum and angular momentum about `point`, and the inertia there of all the links locked together.
    pub fn momentum(&self, mechanism: &Mechanism, point: Vec3) -> (Wrench, MassProperties) {
        let (mut momentum, mut locked) = (Wrench::default(), MassProperties::default());
        for (link, frame) in mechanism.links.iter().zip(&self.now.links) {
            let mut mass = link.mass.turned(&frame.axes);
            let linear = frame.velocity_at(frame.origin + mass.com_m) * mass.mass_kg;
            mass.com_m += frame.origin - point;
            momentum += Wrench {
                force: linear,
                torque: mass.inertia_kg_m2 * frame.omega + mass.com_m.cross(&linear),
            };
            locked = locked.joined(&mass);
        }
        (momentum, locked)
    }

    /// Adds one rigid motion to every link: `velocity` at `point`, and `omega`.
    pub(crate) fn add_motion(&self, y: &mut [f64], point: Vec3, velocity: Vec3, omega: Vec3) {
        for (place, frame) in self
            .layout
            .links
            .iter()
            .zip(&self.now.links)
            .filter(|(place, _)| place.free.is_some())
        {
            let first = self.layout.positions + place.dofs.start;
            set_three(
                y,
                first,
                frame.velocity + velocity + omega.cross(&(frame.origin - point)),
            );
            set_three(y, first + 3, frame.omega + omega);
        }
    }

    /// One Newton step on the positions, with the constraints as last factored.
    pub(super) fn close_loops(&mut self, mechanism: &Mechanism, y: &mut [f64]) {
        let (mut correction, mut change) = (
            std::mem::take(&mut self.correction),
            std::mem::take(&mut self.position_change),
        );
        correction.fill(0.0);
        self.constraints
            .enforce(&mut correction, |constraints, row| constraints.errors[row]);
        // Only an assembly that starts far off asks for more, and Newton's method would overshoot.
        let scale = (0.5
            / correction
                .iter()
                .fold(0.0, |most, part| part.abs().max(most)))
        .min(1.0);
        self.position_rates(
            mechanism,
            y,
            &correction,
            |axis| self.layout.axis_dofs[axis].map_or(0.0, |dof| correction[dof]),
            &mut change,
        );
        y.iter_mut()
            .zip(&change)
            .for_each(|(position, change)| *position += scale * change);
        (self.correction, self.position_change) = (correction, change);
    }

    fn position_rates(
        &self,
        mechanism: &Mechanism,
        y: &[f64],
        velocities: &[f64],
        of_axis: impl Fn(usize) -> f64,
        rates: &mut [f64],
    ) {
        (0..self.now.joints.len()).for_each(|axis| rates[axis] = of_axis(axis));
        for first in mechanism.linkage.ball_axes() {
            set_three(
                rates,
                first,
                rotation_vector_rate(-three(y, first), three(rates, first)),
            );
        }
        for tree in &self.layout.trees {
            let Some(first) = self.layout.links[tree.root.0].free else {
                continue;
            };
            set_three(rates, first, three(velocities, tree.dofs.start));
            set_three(
                rates,
                first + 3,
                rotation_vector_rate(three(y, first + 3), three(velocities, tree.dofs.start + 3)),
            );
        }
    }

    /// Turns the inertias into world axes, and factors each tree.
    pub(super) fn weigh(&mut self, mechanism: &Mechanism) {
        self.fill_inertias(mechanism);
        let (dofs, motions, solver) = (&self.layout.dofs, &self.now.motions, &mut self.solver);
        for tree in &self.layout.trees {
            match tree.formalism {
                Formalism::Recursive => {
                    solver
                        .recursive
                        .factor(tree.dofs.clone(), dofs, motions, &solver.inertias)
                }
                _ => solver
                    .minimal
                    .factor(tree.dofs.clone(), dofs, motions, &mut solver.inertias),
            }
        }
    }

    pub(super) fn fill_inertias(&mut self, mechanism: &Mechanism) {
        for (index, (link, frame)) in mechanism.links.iter().zip(&self.now.links).enumerate() {
            let mass = link.mass.turned(&frame.axes);
            self.masses[index] = mass;
            if let Some((last, others)) =
                self.solver.inertias[self.layout.links[index].dofs.clone()].split_last_mut()
            {
                let com_m = mass.com_m + (frame.origin - self.now.reference(&self.layout, index));
                *last = Inertia::new(&MassProperties { com_m, ..mass });
                others.fill(Inertia::default());
            }
        }
    }

    /// The inward sweep: from the loads on links and axes to generalised forces.
    pub(super) fn generalise(&mut self, forces: &mut [f64]) {
        self.branch_loads.fill(Spatial::zeros());
        for (link, load) in self.forces.on_links.iter().enumerate() {
            let Some(dof) = self.layout.last_dof(link) else {
                continue;
            };
            let load =
                load.shifted(self.now.reference(&self.layout, link) - self.now.links[link].origin);
            self.branch_loads[dof] = spatial(load.torque, load.force);
        }
        for (index, dof) in self.layout.dofs.iter().enumerate().rev() {
            let load = self.branch_loads[index];
            forces[index] = self.now.motions[index].dot(&load);
            dof.parent
                .into_iter()
                .for_each(|parent| self.branch_loads[parent] += load);
        }
        for (dof, effort) in self.layout.axis_dofs.iter().zip(&self.forces.on_axes) {
            dof.iter().for_each(|&dof| forces[dof] += effort);
        }
    }

    pub(super) fn factor_constraints(&mut self, mechanism: &Mechanism) {
        self.constraints
            .measure(&mechanism.linkage, &self.layout, &self.now);
        self.constraints
            .factor(|values| self.solver.solve(&self.layout, &self.now.motions, values));
    }
}
