//! Readies a mechanism to run: assembles its loops, places its free links, and fills in the
//! stiffnesses and step limits that its model leaves out.

use super::constraints::constraint_names;
use super::elements::weighted_sum;
use super::massless::{guard_gimbals, supply_inertia};
use super::tuning::tune;
use super::{DriveMode, Linkage, MultibodyDynamics, SpringDamper};
use crate::{BodyState, LinkId, Mechanism};

/// The scale of the constraint error that assembly accepts, in metres or radians.
const ASSEMBLY_TOLERANCE: f64 = 1e-11;
const MAX_NEWTON_ITERATIONS: usize = 100;

/// Why a mechanism cannot be simulated.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum MechanismError {
    /// This link can move in some way that accelerates no mass.
    #[error("link {} can move, but has no mass or inertia to move", .0.0)]
    NoInertia(LinkId),
    /// The loop or gear of this name cannot be closed, and keeps this error.
    #[error("'{0}' cannot be closed: it stays {1:.2e} off")]
    CannotClose(String, f64),
}

/// Which of an axis's starting values the user specified. Assembly moves the others first.
#[derive(Clone, Copy, Debug, Default)]
pub struct SpecifiedValues {
    /// Whether the user specified the axis's position.
    pub position: bool,
    /// Whether the user specified the axis's velocity.
    pub velocity: bool,
}

/// What had to be changed for a mechanism to run.
#[derive(Debug)]
pub struct Adjustments {
    /// The most that assembly moved a starting value which the user specified.
    pub start_change: f64,
    /// The axes that move no mass, and were given [`super::NOMINAL_INERTIA`].
    pub massless_axes: Vec<usize>,
}

/// Readies a mechanism and its starting state to run. `state` must have the root's motion and the
/// joints' values, and `specified` has an entry for each axis.
pub fn prepare(
    mechanism: &mut Mechanism,
    state: &mut BodyState,
    specified: &[SpecifiedValues],
) -> Result<Adjustments, MechanismError> {
    state.linkage.strains = vec![0.0; mechanism.linkage.strain_count()];
    let ideal = with_ideal_joints(mechanism);
    ideal.place_free_links(state);
    let start_change = assemble(&ideal, state, specified)?;
    mechanism.place_free_links(state);

    let linkage = &mut mechanism.linkage;
    for (axis, drive) in linkage.axes.iter_mut().zip(&state.linkage.drives) {
        axis.servo.is_planned = drive.mode != DriveMode::Free;
    }
    for gear in linkage
        .gears
        .iter_mut()
        .filter(|gear| gear.spring.is_none())
    {
        let start = weighted_sum(gear.terms.iter().copied(), &state.linkage.joints);
        gear.offset.get_or_insert(start.position);
        // A coupling's axis is not a DOF that could be constrained, so the gear becomes a spring.
        let couplings = linkage
            .joints
            .iter()
            .filter(|joint| joint.coupling.is_some());
        let mut coupled_axes = couplings.flat_map(|joint| joint.axes());
        if coupled_axes.any(|coupled| gear.terms.iter().any(|&(axis, _)| axis == coupled)) {
            gear.spring = Some(SpringDamper::default());
        }
    }
    let massless_axes = supply_inertia(mechanism, state)?;
    guard_gimbals(mechanism);
    tune(mechanism, state)?;
    Ok(Adjustments {
        start_change,
        massless_axes,
    })
}

/// The number of scalar constraints that a mechanism's rigid loops and gears make.
#[derive(Clone, Copy, Debug)]
pub struct ConstraintCount {
    /// The number of all constraints.
    pub total: usize,
    /// The number of constraints that the others do not imply.
    pub independent: usize,
}

/// Returns how many constraints a mechanism has, and how many of them are independent in this pose.
pub fn independent_constraints(mechanism: &Mechanism, state: &BodyState) -> ConstraintCount {
    let (mut engine, _) = MultibodyDynamics::at_state(mechanism, state);
    if !engine.constraints.is_empty() {
        engine.factor_mass_matrix(mechanism);
        engine.factor_constraints(mechanism);
    }
    ConstraintCount {
        total: engine.constraints.errors.len(),
        independent: engine.constraints.rank,
    }
}

/// Returns a copy in which couplings, and gears that neither slip nor shift, are rigid.
fn with_ideal_joints(mechanism: &Mechanism) -> Mechanism {
    let mut ideal = mechanism.clone();
    for joint in &mut ideal.linkage.joints {
        joint.coupling = None;
    }
    for closure in &mut ideal.linkage.loops {
        closure.coupling = None;
    }
    for gear in &mut ideal.linkage.gears {
        if gear.capacity.is_none() && gear.shifted_by.is_none() {
            gear.spring = None;
        }
    }
    ideal
}

/// Moves the joints in `state` until the constraints hold: the positions by Newton's method, then
/// the velocities by projection. Each is tried first with the user's values held, and then with all
/// free. Returns the largest change to a value that the user gave.
fn assemble(
    mechanism: &Mechanism,
    state: &mut BodyState,
    specified: &[SpecifiedValues],
) -> Result<f64, MechanismError> {
    let linkage = &mechanism.linkage;
    let (mut engine, mut y) = MultibodyDynamics::at_state(mechanism, state);
    if engine.constraints.is_empty() {
        return Ok(0.0);
    }
    for keeps_specified in [true, false] {
        for _ in 0..MAX_NEWTON_ITERATIONS {
            factor_for_assembly(&mut engine, mechanism, &y, |axis| {
                specified
                    .get(axis)
                    .is_some_and(|values| !(keeps_specified && values.position))
            });
            let (_, error) = worst(linkage, engine.constraints.errors.iter().copied());
            if error < 1e-3 * ASSEMBLY_TOLERANCE {
                break;
            }
            engine.close_loops(mechanism, &mut y);
        }
    }
    let velocities = engine.velocities();
    for keeps_specified in [true, false] {
        factor_for_assembly(&mut engine, mechanism, &y, |axis| {
            specified
                .get(axis)
                .is_some_and(|values| !(keeps_specified && values.velocity))
        });
        engine
            .constraints
            .enforce(&mut y[velocities.clone()], |_, _| 0.0);
    }
    for (name, error) in [
        worst(linkage, engine.constraints.errors.iter().copied()),
        worst(linkage, engine.constraints.error_rates(&y[velocities])),
    ] {
        if error > ASSEMBLY_TOLERANCE * (1.0 + state.position().norm()) * 100.0 || error.is_nan() {
            return Err(MechanismError::CannotClose(name.into(), error));
        }
    }

    engine.forward_kinematics(mechanism, &y);
    let mut moved = 0.0_f64;
    for ((before, after), values) in state
        .linkage
        .joints
        .iter()
        .zip(engine.joints())
        .zip(specified)
    {
        if values.position {
            moved = moved.max((after.position - before.position).abs());
        }
        if values.velocity {
            moved = moved.max((after.velocity - before.velocity).abs());
        }
    }
    state.linkage.joints.copy_from_slice(engine.joints());
    Ok(moved)
}

/// Factors the constraints at `y` as if each axis that `may_move` had unit inertia, and every other
/// DOF were locked.
fn factor_for_assembly(
    engine: &mut MultibodyDynamics,
    mechanism: &Mechanism,
    y: &[f64],
    may_move: impl Fn(usize) -> bool,
) {
    engine.forward_kinematics(mechanism, y);
    let mut weights = vec![0.0; engine.layout.dofs.len()];
    for (axis, dof) in engine.layout.axis_dofs.iter().enumerate() {
        if let Some(dof) = *dof {
            weights[dof] = if may_move(axis) { 1.0 } else { 0.0 };
        }
    }
    let constraints = &mut engine.constraints;
    constraints.measure(&mechanism.linkage, &engine.layout, &engine.kinematics);
    constraints.factor(|values| {
        for (value, weight) in values.iter_mut().zip(&weights) {
            *value *= weight;
        }
    });
}

/// Returns the name of the loop or gear that has the largest of `errors`, and that error's size.
fn worst(linkage: &Linkage, errors: impl Iterator<Item = f64>) -> (&str, f64) {
    let named = constraint_names(linkage).zip(errors.map(f64::abs));
    named
        .max_by(|(_, a), (_, b)| a.total_cmp(b))
        .unwrap_or_default()
}
