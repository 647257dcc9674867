//! The equations of one implicit Euler step of an island, in the velocities v at its end:
//!
//! ```text
//! M·(v − v₀) = h·(M·a₀ + Σ Jᵀ·force(v))
//! ```
//!
//! Here a₀ is the acceleration without contact as the step begins. The forces are those of the
//! patches, and the change in those of the stiff elements in the joints.

use super::ordering::MemberOrder;
use super::patch_forces::PatchForces;
use crate::BodyId;
use crate::integrate::SkylineMatrix;
use crate::multibody::{ElementEffort, JointAxis, VelocityModel};
use crate::step::StepInput;
use crate::step::contact_points::IslandContacts;
use crate::step::island_equations::IslandEquations;
use std::ops::Range;

/// Where one member of the island lies in the model.
#[derive(Clone, Default)]
pub struct MemberPlace {
    pub dofs: Range<usize>,
    first_link: usize,
}

/// The equations of a step from one state, for any length of step.
#[derive(Clone, Default)]
pub struct StepProblem {
    pub model: VelocityModel,
    pub patches: PatchForces,
    /// The place of each member of the island.
    pub places: Vec<MemberPlace>,
    order: MemberOrder,
    /// The row of each DOF in the matrix.
    rows: Vec<usize>,
    /// The efforts of the model's elements at the velocities that were evaluated last.
    efforts: Vec<ElementEffort>,
}

/// The imbalance of momentum at some velocities.
#[derive(Clone, Default)]
pub struct Residual {
    /// The left side of the equations less the right side, for each DOF.
    pub impulses: Vec<f64>,
    /// The impulse that changes each DOF's velocity, M·(v − v₀ − h·a₀).
    momenta: Vec<f64>,
}

impl Residual {
    /// Allocates ahead for that many DOFs.
    pub fn reserve(&mut self, dofs: usize) {
        self.impulses.reserve(dofs);
        self.momenta.reserve(dofs);
    }

    /// Returns the size of the residual, and that of the impulses which it is the imbalance of.
    /// Each is the square root of an energy.
    pub fn norms(&self, model: &VelocityModel) -> [f64; 2] {
        [&self.impulses, &self.momenta].map(|impulses| {
            let energies = impulses.iter().zip(&model.dofs);
            let energies = energies.map(|(impulse, dof)| impulse * impulse / dof.inertia);
            energies.sum::<f64>().sqrt()
        })
    }
}

impl StepProblem {
    /// Allocates ahead for an island of that many bodies, DOFs and contact points.
    pub fn reserve(&mut self, bodies: usize, dofs: usize, points: usize) {
        self.model.reserve(dofs);
        self.patches.reserve(points);
        self.places.reserve(bodies);
        self.order.reserve(bodies);
        self.efforts.reserve(4 * dofs);
        self.rows.reserve(dofs);
    }

    /// Sets the equations up from `state`. The island must last have been evaluated there without
    /// its contact forces, which gave these `derivatives`.
    pub fn set_up(
        &mut self,
        island: &mut IslandEquations,
        time_s: f64,
        state: &[f64],
        derivatives: &[f64],
    ) {
        self.model.clear();
        self.places.clear();
        for member in &island.scratch.members {
            let first_dof = self.model.dofs.len();
            let first_link = self.model.link_dofs.len();
            if member.can_move() {
                island.steppers[member.body].equations.add_to_model(
                    &island.input.context(member.body),
                    time_s,
                    &state[member.entries.clone()],
                    &derivatives[member.entries.clone()],
                    &mut self.model,
                );
            } else {
                self.model.link_dofs.push(None);
            }
            let dofs = first_dof..self.model.dofs.len();
            self.places.push(MemberPlace { dofs, first_link });
        }
        let last_dof = |member: usize, link: usize| {
            self.model.link_dofs[self.places[member].first_link + link]
        };
        self.patches.set_up(island, &self.model, last_dof);
        self.efforts
            .resize(self.model.elements.len(), ElementEffort::default());
        self.assign_rows();
    }

    /// Gives each DOF its row in the matrix. A member's DOFs go in reverse, so that the leaves of a
    /// tree are eliminated before its root, and fill in nothing.
    fn assign_rows(&mut self) {
        let places = &self.places;
        let can_both_move =
            |pair: &[usize; 2]| pair.iter().all(|member| !places[*member].dofs.is_empty());
        let order = self
            .order
            .find(places.len(), self.patches.members().filter(can_both_move));
        let dofs = order
            .iter()
            .flat_map(|member| places[*member].dofs.clone().rev());
        self.rows.resize(self.model.dofs.len(), 0);
        for (row, dof) in dofs.enumerate() {
            self.rows[dof] = row;
        }
    }

    /// Returns the row of a DOF in the matrix.
    #[inline]
    pub fn row(&self, dof: usize) -> usize {
        self.rows[dof]
    }

    /// Sets the envelope of the matrix that [`Self::add_derivatives`] fills.
    pub fn set_envelope(&self, matrix: &mut SkylineMatrix) {
        let model = &self.model;
        matrix.begin_envelope(model.dofs.len());
        for coupling in &model.couplings {
            matrix.couple(coupling.dofs.iter().map(|dof| self.row(*dof)));
        }
        for element in &model.elements {
            let terms = model.terms[element.terms.clone()].iter();
            matrix.couple(terms.map(|(dof, _)| self.row(*dof)));
        }
        for dofs in self.patches.dofs() {
            matrix.couple(dofs.map(|dof| self.row(dof)));
        }
    }

    /// Evaluates the forces at the end of a step of `step_s`, and the residual that they leave.
    /// Unless it `updates_loads`, friction keeps the normal forces that it had.
    pub fn evaluate(
        &mut self,
        input: &StepInput,
        step_s: f64,
        velocities: &[f64],
        updates_loads: bool,
        residual: &mut Residual,
    ) {
        let model = &self.model;
        let change = |dof: usize| {
            velocities[dof] - model.dofs[dof].velocity - step_s * model.dofs[dof].acceleration
        };
        let momenta = &mut residual.momenta;
        momenta.clear();
        momenta.extend((0..model.dofs.len()).map(|dof| model.dofs[dof].inertia * change(dof)));
        for coupling in &model.couplings {
            let [a, b] = coupling.dofs;
            momenta[a] += coupling.inertia * change(b);
            momenta[b] += coupling.inertia * change(a);
        }
        let impulses = &mut residual.impulses;
        impulses.clone_from(momenta);
        let axis_of =
            |body: BodyId, axis: usize| -> &JointAxis { &input.mechanism(body).linkage.axes[axis] };
        for (element, effort) in model.elements.iter().zip(&mut self.efforts) {
            let terms = &model.terms[element.terms.clone()];
            let velocity = terms.iter().map(|&(dof, ratio)| ratio * velocities[dof]);
            *effort = element.effort(step_s, velocity.sum(), axis_of);
            for &(dof, ratio) in terms {
                impulses[dof] -= step_s * ratio * (effort.effort - element.start_effort);
                // An element's effort as the step begins may be far off, and sets no scale.
                momenta[dof] += step_s * ratio * element.start_effort;
            }
        }
        self.patches
            .subtract_impulses(step_s, velocities, updates_loads, impulses);
    }

    /// Fills `matrix` with the residual's derivatives at the velocities that were evaluated last.
    pub fn add_derivatives(&self, step_s: f64, matrix: &mut SkylineMatrix) {
        let model = &self.model;
        matrix.clear();
        let mut add = |a: usize, b: usize, value: f64| matrix.add(self.row(a), self.row(b), value);
        for (index, dof) in model.dofs.iter().enumerate() {
            add(index, index, dof.inertia);
        }
        for coupling in &model.couplings {
            add(coupling.dofs[0], coupling.dofs[1], coupling.inertia);
        }
        for (element, effort) in model.elements.iter().zip(&self.efforts) {
            let terms = &model.terms[element.terms.clone()];
            for (index, &(a, ratio_a)) in terms.iter().enumerate() {
                for &(b, ratio_b) in &terms[..=index] {
                    add(a, b, step_s * effort.damping * ratio_a * ratio_b);
                }
            }
        }
        self.patches.add_derivatives(step_s, add);
    }

    /// Gives the island's contacts the forces that were evaluated last.
    pub fn write_forces(&self, contacts: &mut IslandContacts) {
        self.patches.write_forces(contacts);
    }
}
