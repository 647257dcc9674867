//! A mechanism's equations of motion, y′ = f(y), for an integrator to call.
//!
//! The state vector `y` holds the positions (of the axes, then of the free links), the velocities
//! (one for each DOF), and the strains of gears and tyres. Evaluating f takes two calls: forward
//! kinematics, then the derivatives. Neither allocates.

use super::aba::AbaSolver;
use super::constraints::Constraints;
use super::crba::CrbaSolver;
use super::forces::MechanismLoads;
use super::kinematics::Kinematics;
use super::layout::TreeLayout;
use super::spatial_algebra::{SpatialInertia, SpatialVector, spatial};
use super::{AxisMotion, Formalism, JointState, LinkageState, MovingFrame, Road};
use crate::spatial::{rotation_vector_rate, wrap_rotation_vector};
use crate::{
    BodyState, LinkState, MassProperties, Mechanism, Pose, Quat, Vec3, Wrench, rotation_vector,
};
use nalgebra::Rotation3;
use std::ops::Range;

/// The largest change of a coordinate in one Newton step on the loops, in radians or metres. Only
/// an assembly that starts far off asks for more, and would overshoot.
const MAX_NEWTON_STEP: f64 = 0.5;

/// The solver of M·a = f for every tree, each by the formalism chosen for it.
#[derive(Clone)]
pub(super) struct MassSolver {
    /// The spatial inertia that each DOF carries. CRBA overwrites those of its trees.
    pub inertias: Vec<SpatialInertia>,
    crba: CrbaSolver,
    aba: AbaSolver,
}

impl MassSolver {
    /// Factors the mass matrix of every tree, from [`Self::inertias`].
    fn factor(&mut self, layout: &TreeLayout, subspaces: &[SpatialVector]) {
        for tree in &layout.trees {
            let dofs = tree.dofs.clone();
            if tree.formalism.uses_aba() {
                self.aba
                    .factor(dofs, &layout.dofs, subspaces, &self.inertias);
            } else {
                self.crba
                    .factor(dofs, &layout.dofs, subspaces, &mut self.inertias);
            }
        }
    }

    /// Multiplies `values` by M⁻¹ in place, which turns generalised forces into accelerations.
    pub fn solve(&mut self, layout: &TreeLayout, subspaces: &[SpatialVector], values: &mut [f64]) {
        for tree in &layout.trees {
            let dofs = tree.dofs.clone();
            if values[dofs.clone()].iter().all(|value| *value == 0.0) {
                continue;
            }
            if tree.formalism.uses_aba() {
                self.aba.solve(dofs, &layout.dofs, subspaces, values);
            } else {
                self.crba.solve(dofs, &layout.dofs, values);
            }
        }
    }
}

/// The equations of motion of one mechanism, with all the scratch that they need.
///
/// Its methods take the mechanism that it was made from.
#[derive(Clone)]
pub struct MultibodyDynamics {
    /// The trees, and the numbering of the coordinates.
    pub(super) layout: TreeLayout,
    /// The results of the last forward kinematics.
    pub(super) kinematics: Kinematics,
    /// The loads that have been gathered on links and axes.
    pub(super) forces: MechanismLoads,
    /// The factors of the mass matrix.
    pub(super) solver: MassSolver,
    /// The constraints of the rigid loops and gears.
    pub(super) constraints: Constraints,
    /// Each link's mass properties in world axes, with its centre measured from its frame's origin.
    masses: Vec<MassProperties>,
    /// For each DOF, the sum of the loads on all links that it carries.
    branch_loads: Vec<SpatialVector>,
    /// Scratch for a Newton step on the loops: its size along each DOF.
    correction: Vec<f64>,
    /// Scratch for a Newton step on the loops: its size in each position coordinate.
    position_change: Vec<f64>,
    strain_count: usize,
}

fn vec3_at(values: &[f64], first: usize) -> Vec3 {
    Vec3::from_column_slice(&values[first..first + 3])
}

fn set_vec3(values: &mut [f64], first: usize, vector: Vec3) {
    values[first..first + 3].copy_from_slice(vector.as_slice());
}

impl MultibodyDynamics {
    /// Allocates the equations of motion of a mechanism.
    pub fn new(mechanism: &Mechanism) -> Self {
        let linkage = &mechanism.linkage;
        let layout = TreeLayout::new(mechanism);
        let links = mechanism.links.len();
        let axes = linkage.axes.len();
        let dofs = layout.dofs.len();
        let uses_crba = |dof: usize| !layout.tree_of(layout.dofs[dof].link).formalism.uses_aba();
        // A free link's DOFs are linear first, and a spatial vector is angular first.
        let mut subspaces = vec![SpatialVector::zeros(); dofs];
        for indices in layout
            .links
            .iter()
            .filter(|indices| indices.free_pose.is_some())
        {
            for index in 0..6 {
                subspaces[indices.dofs.start + index] = SpatialVector::ith((index + 3) % 6, 1.0);
            }
        }
        Self {
            kinematics: Kinematics {
                links: vec![MovingFrame::default(); links],
                joints: vec![JointState::default(); axes],
                subspaces,
                ideal: vec![MovingFrame::default(); links],
                coupled_axes: vec![AxisMotion::default(); axes],
            },
            forces: MechanismLoads {
                on_links: vec![Wrench::default(); links],
                on_axes: vec![0.0; axes],
            },
            solver: MassSolver {
                inertias: vec![SpatialInertia::default(); dofs],
                crba: CrbaSolver::new(&layout.dofs, uses_crba),
                aba: AbaSolver::new(dofs),
            },
            constraints: Constraints::new(linkage, dofs),
            masses: vec![MassProperties::default(); links],
            branch_loads: vec![SpatialVector::zeros(); dofs],
            correction: vec![0.0; dofs],
            position_change: vec![0.0; layout.position_count],
            strain_count: linkage.strain_count(),
            layout,
        }
    }

    /// Returns an engine that has been given `state`, and the state vector that stands for it.
    pub(super) fn at_state(mechanism: &Mechanism, state: &BodyState) -> (Self, Vec<f64>) {
        let mut engine = Self::new(mechanism);
        let mut y = vec![0.0; engine.state_size()];
        engine.pack(mechanism, state, &mut y);
        (engine, y)
    }

    /// Returns the length of the state vector `y`.
    pub fn state_size(&self) -> usize {
        self.velocities().end + self.strain_count
    }

    /// Returns where the velocities lie in `y`. The positions come before them.
    pub fn velocities(&self) -> Range<usize> {
        self.layout.position_count..self.layout.position_count + self.layout.dofs.len()
    }

    /// Returns where in `y` an axis's velocity lies, or `None` if its joint is a coupling.
    pub fn axis_velocity(&self, axis: usize) -> Option<usize> {
        self.layout.axis_dofs[axis].map(|dof| self.layout.position_count + dof)
    }

    /// Returns each link's frame, from the last forward kinematics.
    pub fn links(&self) -> &[MovingFrame] {
        &self.kinematics.links
    }

    /// Returns each axis's position and velocity, from the last forward kinematics.
    pub(crate) fn joints(&self) -> &[JointState] {
        &self.kinematics.joints
    }

    /// Returns the direction that an axis turns about, in world axes. It is zero for a prismatic
    /// axis.
    pub(super) fn rotation_axis(&self, axis: usize) -> Vec3 {
        match self.layout.axis_dofs[axis] {
            Some(dof) => self.kinematics.subspaces[dof].xyz(),
            None => self.kinematics.coupled_axes[axis].turn,
        }
    }

    /// Fills `y` from `state`, and runs forward kinematics on it.
    pub fn pack(&mut self, mechanism: &Mechanism, state: &BodyState, y: &mut [f64]) {
        let root = state.root();
        let first_velocity = self.layout.position_count;
        self.kinematics.links[0] = MovingFrame::from(&root);
        for (axis, joint) in state.linkage.joints.iter().enumerate() {
            y[axis] = joint.position;
            if let Some(index) = self.axis_velocity(axis) {
                y[index] = joint.velocity;
            }
        }
        let tree_roots = std::iter::once(&root).chain(&state.linkage.free_links);
        for (tree, link) in self.layout.trees.iter().zip(tree_roots) {
            let Some(first) = self.layout.links[tree.root.0].free_pose else {
                continue;
            };
            set_vec3(y, first, link.pose.translation.vector);
            set_vec3(y, first + 3, rotation_vector(&link.pose.rotation));
            set_vec3(y, first_velocity + tree.dofs.start, link.velocity);
            set_vec3(y, first_velocity + tree.dofs.start + 3, link.omega);
        }
        y[self.velocities().end..self.state_size()].copy_from_slice(&state.linkage.strains);
        self.forward_kinematics(mechanism, y);
    }

    /// Writes `y` into `state`. Forward kinematics must last have been run on this `y`.
    pub fn unpack(&self, y: &[f64], state: &mut BodyState) {
        state
            .linkage
            .joints
            .copy_from_slice(&self.kinematics.joints);
        let strains = &y[self.velocities().end..self.state_size()];
        state.linkage.strains.copy_from_slice(strains);
        for (index, tree) in self.layout.trees.iter().enumerate() {
            let Some(first) = self.layout.links[tree.root.0].free_pose else {
                continue;
            };
            let frame = &self.kinematics.links[tree.root.0];
            let mut rotation = Quat::new(vec3_at(y, first + 3));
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
                Some(loose) => state.linkage.free_links[loose] = link,
                None => state.set_root(link),
            }
        }
    }

    /// Computes every link's pose, velocity and bias acceleration, and every DOF's motion subspace,
    /// in one pass outward from the roots.
    pub fn forward_kinematics(&mut self, mechanism: &Mechanism, y: &[f64]) {
        let layout = &self.layout;
        let kinematics = &mut self.kinematics;
        let velocities = &y[layout.position_count..];
        for ((joint, dof), &position) in kinematics.joints.iter_mut().zip(&layout.axis_dofs).zip(y)
        {
            *joint = JointState {
                position,
                velocity: dof.map_or(0.0, |dof| velocities[dof]),
            };
        }
        for (link, indices) in layout.links.iter().enumerate() {
            if let Some(first) = indices.free_pose {
                kinematics.links[link] = MovingFrame {
                    axes: Rotation3::new(vec3_at(y, first + 3)).into_inner(),
                    origin: vec3_at(y, first),
                    velocity: vec3_at(velocities, indices.dofs.start),
                    omega: vec3_at(velocities, indices.dofs.start + 3),
                    ..MovingFrame::default()
                };
            }
            let Some(joint) = mechanism.linkage.parent_joint(link) else {
                continue;
            };
            let parent = kinematics.links[joint.parent.0];
            let axes = joint.axes();
            let states = &kinematics.joints[axes.clone()];
            if indices.free_pose.is_none() {
                let reference = kinematics.reference(layout, link);
                kinematics.links[link] =
                    parent.across_joint(joint, states, |index, motion, pivot| {
                        let linear = motion.slide + (pivot - reference).cross(&motion.turn);
                        kinematics.subspaces[indices.dofs.start + index] =
                            spatial(motion.turn, linear);
                    });
            } else if joint.coupling.is_some() {
                // A coupling's axes are not DOFs, so their velocities come from the child's motion.
                let ideal = parent.across_joint(joint, states, |index, motion, _| {
                    kinematics.coupled_axes[axes.start + index] = motion;
                });
                let child = &kinematics.links[link];
                let velocity = child.velocity - ideal.velocity_at(child.origin);
                let omega = child.omega - ideal.omega;
                for axis in axes {
                    let AxisMotion { slide, turn } = &kinematics.coupled_axes[axis];
                    kinematics.joints[axis].velocity = slide.dot(&velocity) + turn.dot(&omega);
                }
                kinematics.ideal[link] = ideal;
            }
        }
    }

    /// Computes y′ = f(y) into `rates`: the forward dynamics. Forward kinematics must last have
    /// been run on this `y`. `external_loads` has a load for each link, in world axes about its
    /// centre of mass.
    pub fn derivatives(
        &mut self,
        mechanism: &Mechanism,
        state: &LinkageState,
        road: &Road,
        y: &[f64],
        external_loads: &[Wrench],
        rates: &mut [f64],
    ) {
        let velocities = self.velocities();
        let (position_rates, rest) = rates.split_at_mut(velocities.start);
        let (accelerations, strain_rates) = rest.split_at_mut(velocities.len());
        let axis_rate = |axis: usize| self.kinematics.joints[axis].velocity;
        self.position_rates(
            mechanism,
            y,
            &y[velocities.clone()],
            axis_rate,
            position_rates,
        );
        self.factor_mass_matrix(mechanism);
        self.set_link_loads(external_loads);
        let strains = &y[velocities.end..];
        self.forces.add_elements(
            &mechanism.linkage,
            state,
            &self.kinematics,
            road,
            strains,
            strain_rates,
        );
        self.generalised_forces(accelerations);
        self.solve(accelerations);
        if !self.constraints.is_empty() {
            self.factor_constraints(mechanism);
            self.constraints
                .enforce(accelerations, |constraints, row| constraints.biases[row]);
        }
    }

    /// Starts each link's load as the external one, less the Coriolis, centrifugal and gyroscopic
    /// terms. Those are the Newton–Euler equations of the link when no DOF accelerates.
    #[inline]
    fn set_link_loads(&mut self, external_loads: &[Wrench]) {
        self.forces.clear();
        for (link, (frame, mass)) in self.kinematics.links.iter().zip(&self.masses).enumerate() {
            let mut load = external_loads[link];
            if self.layout.tree_of(link).formalism != Formalism::MinimalWithoutVelocityTerms {
                let omega = &frame.omega;
                let alpha = &frame.angular_bias;
                let centripetal = omega.cross(&omega.cross(&mass.com_m));
                load.force -= (frame.bias + alpha.cross(&mass.com_m) + centripetal) * mass.mass_kg;
                load.torque -=
                    mass.inertia_kg_m2 * alpha + omega.cross(&(mass.inertia_kg_m2 * omega));
            }
            self.forces.on_links[link] = load.shifted(-mass.com_m);
        }
    }

    /// Corrects `y` after a step: closes the loops again, by the change of least kinetic energy,
    /// and keeps rotation vectors short. Returns whether `y` may have changed, in which case
    /// forward kinematics must be run again.
    pub(crate) fn project_state(&mut self, mechanism: &Mechanism, y: &mut [f64]) -> bool {
        // A Runge–Kutta step keeps a gear's constraint by itself, since that is linear.
        let mut has_changed = mechanism.linkage.rigid_loops().next().is_some();
        if has_changed {
            self.forward_kinematics(mechanism, y);
            self.factor_mass_matrix(mechanism);
            self.factor_constraints(mechanism);
            self.close_loops(mechanism, y);
            let velocities = self.velocities();
            self.constraints.enforce(&mut y[velocities], |_, _| 0.0);
        }
        let links = self.layout.links.iter();
        let free_rotations = links.filter_map(|indices| Some(indices.free_pose? + 3));
        for first in mechanism.linkage.ball_axes().chain(free_rotations) {
            let before = vec3_at(y, first);
            wrap_rotation_vector(&mut y[first..first + 3]);
            has_changed |= vec3_at(y, first) != before;
        }
        has_changed
    }

    /// Returns the momentum and the angular momentum about `point`, and the mass properties of all
    /// links locked together, measured from that point.
    pub fn momentum(&self, mechanism: &Mechanism, point: Vec3) -> (Wrench, MassProperties) {
        let mut momentum = Wrench::default();
        let mut locked = MassProperties::default();
        for (link, frame) in mechanism.links.iter().zip(&self.kinematics.links) {
            let mut mass = link.mass.rotated(&frame.axes);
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

    /// Adds one rigid motion to the velocities of every link in `y`: `velocity` at `point`, and
    /// `omega`.
    pub(crate) fn add_motion(&self, y: &mut [f64], point: Vec3, velocity: Vec3, omega: Vec3) {
        for (indices, frame) in self.layout.links.iter().zip(&self.kinematics.links) {
            if indices.free_pose.is_some() {
                let first = self.layout.position_count + indices.dofs.start;
                let lever = frame.origin - point;
                set_vec3(y, first, frame.velocity + velocity + omega.cross(&lever));
                set_vec3(y, first + 3, frame.omega + omega);
            }
        }
    }

    /// Takes one Newton step on the positions in `y`, with the constraints as last factored.
    pub(super) fn close_loops(&mut self, mechanism: &Mechanism, y: &mut [f64]) {
        let mut correction = std::mem::take(&mut self.correction);
        let mut change = std::mem::take(&mut self.position_change);
        correction.fill(0.0);
        self.constraints
            .enforce(&mut correction, |constraints, row| constraints.errors[row]);
        let largest = correction.iter().fold(0.0, |max, part| part.abs().max(max));
        let scale = (MAX_NEWTON_STEP / largest).min(1.0);
        let axis_rate =
            |axis: usize| self.layout.axis_dofs[axis].map_or(0.0, |dof| correction[dof]);
        self.position_rates(mechanism, y, &correction, axis_rate, &mut change);
        for (position, change) in y.iter_mut().zip(&change) {
            *position += scale * change;
        }
        self.correction = correction;
        self.position_change = change;
    }

    /// Computes the rates of the position coordinates from the DOFs' `velocities`. `axis_rate`
    /// gives the velocity of an axis, since not every axis is a DOF.
    pub(super) fn position_rates(
        &self,
        mechanism: &Mechanism,
        y: &[f64],
        velocities: &[f64],
        axis_rate: impl Fn(usize) -> f64,
        rates: &mut [f64],
    ) {
        for (axis, rate) in rates[..self.kinematics.joints.len()].iter_mut().enumerate() {
            *rate = axis_rate(axis);
        }
        for first in mechanism.linkage.ball_axes() {
            // The negated rotation gives the rate for an angular velocity in the child's axes.
            let rate = rotation_vector_rate(-vec3_at(y, first), vec3_at(rates, first));
            set_vec3(rates, first, rate);
        }
        for tree in &self.layout.trees {
            let Some(first) = self.layout.links[tree.root.0].free_pose else {
                continue;
            };
            set_vec3(rates, first, vec3_at(velocities, tree.dofs.start));
            let omega = vec3_at(velocities, tree.dofs.start + 3);
            let rate = rotation_vector_rate(vec3_at(y, first + 3), omega);
            set_vec3(rates, first + 3, rate);
        }
    }

    /// Factors each tree's mass matrix in the present pose.
    pub(super) fn factor_mass_matrix(&mut self, mechanism: &Mechanism) {
        self.update_inertias(mechanism);
        self.solver.factor(&self.layout, &self.kinematics.subspaces);
    }

    /// Multiplies `values` by M⁻¹ in place, ignoring the constraints.
    #[inline]
    pub(super) fn solve(&mut self, values: &mut [f64]) {
        self.solver
            .solve(&self.layout, &self.kinematics.subspaces, values);
    }

    /// Computes each link's inertia in world axes, and gives it to the link's last DOF.
    pub(super) fn update_inertias(&mut self, mechanism: &Mechanism) {
        for (index, (link, frame)) in mechanism
            .links
            .iter()
            .zip(&self.kinematics.links)
            .enumerate()
        {
            let mass = link.mass.rotated(&frame.axes);
            self.masses[index] = mass;
            let dofs = self.layout.links[index].dofs.clone();
            if let Some((last, others)) = self.solver.inertias[dofs].split_last_mut() {
                let com_m =
                    mass.com_m + (frame.origin - self.kinematics.reference(&self.layout, index));
                *last = SpatialInertia::new(&MassProperties { com_m, ..mass });
                others.fill(SpatialInertia::default());
            }
        }
    }

    /// Turns the loads on links and axes into generalised forces, f = Σ Jᵀ·load, in one pass
    /// inward. This is the backward pass of the recursive Newton–Euler algorithm.
    pub(super) fn generalised_forces(&mut self, forces: &mut [f64]) {
        self.branch_loads.fill(SpatialVector::zeros());
        for (link, load) in self.forces.on_links.iter().enumerate() {
            let Some(dof) = self.layout.last_dof(link) else {
                continue;
            };
            let reference = self.kinematics.reference(&self.layout, link);
            let load = load.shifted(reference - self.kinematics.links[link].origin);
            self.branch_loads[dof] = spatial(load.torque, load.force);
        }
        for (index, dof) in self.layout.dofs.iter().enumerate().rev() {
            let load = self.branch_loads[index];
            forces[index] = self.kinematics.subspaces[index].dot(&load);
            if let Some(parent) = dof.parent {
                self.branch_loads[parent] += load;
            }
        }
        for (dof, effort) in self.layout.axis_dofs.iter().zip(&self.forces.on_axes) {
            if let Some(dof) = *dof {
                forces[dof] += effort;
            }
        }
    }

    /// Evaluates and factors the constraints. The mass matrix must have been factored in this pose.
    pub(super) fn factor_constraints(&mut self, mechanism: &Mechanism) {
        self.constraints
            .measure(&mechanism.linkage, &self.layout, &self.kinematics);
        self.constraints.factor(|values| {
            self.solver
                .solve(&self.layout, &self.kinematics.subspaces, values)
        });
    }
}
