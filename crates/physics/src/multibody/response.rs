//! Measures how a mechanism in its starting pose responds to loads: the effective inertia that an
//! element feels, and the fastest motion that a set of springs can cause.

use super::aba::AbaSolver;
use super::{Attachment, Linkage, MechanismError, MovingFrame, MultibodyDynamics};
use crate::{BodyState, LinkId, Mechanism, Wrench};

const POWER_ITERATIONS: usize = 60;
/// A pivot below this share of its diagonal entry is lost in rounding.
const SINGULAR_PIVOT: f64 = 1e-13;

/// A sparse row j of a Jacobian: the generalised forces of a unit load in some element.
#[derive(Clone)]
pub(super) struct JacobianRow {
    /// The entries that are not zero, each as a DOF and its value.
    entries: Vec<(usize, f64)>,
}

impl JacobianRow {
    fn dot(&self, motion: &[f64]) -> f64 {
        let terms = self.entries.iter().map(|&(dof, force)| force * motion[dof]);
        terms.sum()
    }
}

/// A mechanism held in one pose, with its mass matrix and its constraints factored.
pub(super) struct PoseResponse {
    /// The equations of motion in that pose.
    pub engine: MultibodyDynamics,
    linkage: Linkage,
}

impl PoseResponse {
    /// Factors a mechanism in the pose of `state`. It fails if the mass matrix is singular.
    pub fn new(mechanism: &Mechanism, state: &BodyState) -> Result<Self, MechanismError> {
        let (mut engine, _) = MultibodyDynamics::at_state(mechanism, state);
        if let Some(dof) = dof_without_inertia(&mut engine, mechanism, SINGULAR_PIVOT) {
            let link = LinkId(engine.layout.dofs[dof].link);
            return Err(MechanismError::NoInertia(link));
        }
        engine.factor_mass_matrix(mechanism);
        if !engine.constraints.is_empty() {
            engine.factor_constraints(mechanism);
        }
        let linkage = mechanism.linkage.clone();
        Ok(Self { engine, linkage })
    }

    /// Returns the Jacobian row of the unit load that `add_load` applies.
    pub fn row(&mut self, add_load: impl FnOnce(&mut MultibodyDynamics)) -> JacobianRow {
        let engine = &mut self.engine;
        engine.forces.clear();
        add_load(engine);
        engine
            .forces
            .add_couplings(&self.linkage, &engine.kinematics, false);
        let mut forces = vec![0.0; engine.layout.dofs.len()];
        engine.generalised_forces(&mut forces);
        let mut entries: Vec<_> = forces.into_iter().enumerate().collect();
        entries.retain(|&(_, force)| force != 0.0);
        JacobianRow { entries }
    }

    /// Returns the Jacobian row of Σ ratio·position, where `terms` pair an axis with its ratio.
    pub fn row_along(&mut self, terms: impl Iterator<Item = (usize, f64)>) -> JacobianRow {
        self.row(|engine| engine.forces.add_along(terms, 1.0))
    }

    /// Returns the Jacobian row of a unit `load` between two frames.
    pub fn row_between(
        &mut self,
        ends: &[Attachment; 2],
        load: impl FnOnce(&[MovingFrame; 2]) -> Wrench,
    ) -> JacobianRow {
        self.row(|engine| {
            engine
                .forces
                .add_between(ends, &engine.kinematics.links, load)
        })
    }

    /// Returns the effective inertia 1/(j·M⁻¹·jᵀ) that a load feels with every joint free. Where
    /// the constraints leave it nothing to move, this is the inertia without them.
    pub fn inertia(&mut self, row: &JacobianRow) -> f64 {
        let mut motion = self.unconstrained_motion(row);
        let unconstrained = row.dot(&motion);
        self.engine.constraints.enforce(&mut motion, |_, _| 0.0);
        let constrained = row.dot(&motion);
        if constrained > 1e-9 * unconstrained {
            1.0 / constrained
        } else {
            1.0 / unconstrained
        }
    }

    /// Returns the effective inertia that a load feels if no loop or gear holds.
    pub fn unconstrained_inertia(&mut self, row: &JacobianRow) -> f64 {
        1.0 / row.dot(&self.unconstrained_motion(row))
    }

    /// Returns M⁻¹·jᵀ: the accelerations that a unit load causes if no loop or gear holds.
    fn unconstrained_motion(&mut self, row: &JacobianRow) -> Vec<f64> {
        let mut motion = vec![0.0; self.engine.layout.dofs.len()];
        for &(dof, force) in &row.entries {
            motion[dof] = force;
        }
        self.engine.solve(&mut motion);
        motion
    }

    /// Returns the least effective inertia of several loads. Where none of them can move anything,
    /// a stiffness has no effect, so any inertia will do.
    pub fn min_inertia(&mut self, rows: &[JacobianRow]) -> f64 {
        let inertias = rows.iter().map(|row| self.inertia(row));
        let min = inertias.fold(f64::INFINITY, f64::min);
        if min.is_finite() { min } else { 1.0 }
    }

    /// Returns the largest eigenvalue of M⁻¹·Σ k·jᵀ·j with the constraints holding, by power
    /// iteration. `elements` are pairs of a row j and its coefficient k.
    pub fn max_eigenvalue(&mut self, elements: &[(&JacobianRow, f64)]) -> f64 {
        let dofs = self.engine.layout.dofs.len();
        // An irregular start is unlikely to be orthogonal to the fastest mode.
        let mut motion: Vec<f64> = (1..=dofs).map(|n| (n as f64).powi(2).sin()).collect();
        let mut growth = 0.0;
        for _ in 0..POWER_ITERATIONS {
            let mut next = vec![0.0; dofs];
            for (row, coefficient) in elements {
                let load = coefficient * row.dot(&motion);
                for &(dof, force) in &row.entries {
                    next[dof] += force * load;
                }
            }
            self.engine.solve(&mut next);
            self.engine.constraints.enforce(&mut next, |_, _| 0.0);
            growth = next.iter().map(|part| part * part).sum::<f64>().sqrt();
            if !growth.is_normal() {
                return if growth < 1.0 { 0.0 } else { f64::MAX };
            }
            motion = next.into_iter().map(|part| part / growth).collect();
        }
        growth
    }
}

/// Returns the outermost DOF that has nothing to move once the joints beyond it give
/// way. Such a DOF's articulated-body pivot is at most `min_pivot` of its entry of the mass matrix.
pub(super) fn dof_without_inertia(
    engine: &mut MultibodyDynamics,
    mechanism: &Mechanism,
    min_pivot: f64,
) -> Option<usize> {
    engine.update_inertias(mechanism);
    let dofs = &engine.layout.dofs;
    let subspaces = &engine.kinematics.subspaces;
    let mut composites = engine.solver.inertias.clone();
    let mut aba = AbaSolver::new(dofs.len());
    aba.factor(0..dofs.len(), dofs, subspaces, &composites);
    for (index, dof) in dofs.iter().enumerate().rev() {
        let composite = composites[index];
        let motion = &subspaces[index];
        let diagonal = motion.dot(&composite.momentum(motion)) + dof.armature;
        let has_inertia = diagonal > 1e-16 && aba.pivot(index) > min_pivot * diagonal;
        if !has_inertia {
            return Some(index);
        }
        if let Some(parent) = dof.parent {
            composites[parent].add(&composite);
        }
    }
    None
}
