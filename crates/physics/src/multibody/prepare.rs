//! Readies a mechanism to run: assembles its loops, places its loose links, and has it tuned.

use super::constraints::owners;
use super::elements::combine;
use super::tuner::{Tuner, Unfit};
use super::{DriveMode, Engine, SpringDamper};
use crate::{BodyState, Mechanism};

const ASSEMBLED: f64 = 1e-11;

/// Which of an axis's starting values the user gave. Assembly moves the others first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Given {
    pub position: bool,
    pub velocity: bool,
}

/// `state` has the root's motion and the joints' values. Returns how far assembly had to move a given value.
pub fn prepare(
    mechanism: &mut Mechanism,
    state: &mut BodyState,
    given: &[Given],
) -> Result<f64, Unfit> {
    state.linkage.strains = vec![0.0; mechanism.linkage.strain_count()];
    let mut ideal = mechanism.clone();
    ideal
        .linkage
        .joints
        .iter_mut()
        .for_each(|joint| joint.coupling = None);
    ideal
        .linkage
        .loops
        .iter_mut()
        .for_each(|closure| closure.coupling = None);
    ideal
        .linkage
        .gears
        .iter_mut()
        .filter(|gear| gear.capacity.is_none() && gear.shifted_by.is_none())
        .for_each(|gear| gear.rates = None);
    ideal.place_loose_links(state);
    let moved = assemble(&ideal, state, given)?;
    mechanism.place_loose_links(state);

    let linkage = &mut mechanism.linkage;
    for (axis, drive) in linkage.axes.iter_mut().zip(&state.linkage.drives) {
        axis.servo.is_planned = drive.mode != DriveMode::Free;
    }
    for gear in linkage.gears.iter_mut().filter(|gear| gear.rates.is_none()) {
        gear.offset
            .get_or_insert(combine(gear.terms.iter().copied(), &state.linkage.joints).0);
        // A coupling's axis is not a degree of freedom that could be constrained.
        let is_measured = |axis: usize| {
            linkage
                .joints
                .iter()
                .any(|joint| joint.coupling.is_some() && joint.axes().contains(&axis))
        };
        gear.rates = gear
            .terms
            .iter()
            .any(|term| is_measured(term.0))
            .then(SpringDamper::default);
    }
    Tuner::new(mechanism, state)?.tune(mechanism);
    Ok(moved)
}

/// How many constraints there are, and how many of those are independent in this pose.
pub fn independent_constraints(mechanism: &Mechanism, state: &BodyState) -> (usize, usize) {
    let mut engine = Engine::new(mechanism);
    if !engine.constraints.is_empty() {
        let mut y = vec![0.0; engine.state_size()];
        engine.pack(mechanism, state, &mut y);
        engine.weigh(mechanism);
        engine.factor_constraints(mechanism);
    }
    (engine.constraints.errors.len(), engine.constraints.rank)
}

fn assemble(mechanism: &Mechanism, state: &mut BodyState, given: &[Given]) -> Result<f64, Unfit> {
    let mut engine = Engine::new(mechanism);
    if engine.constraints.is_empty() {
        return Ok(0.0);
    }
    let mut y = vec![0.0; engine.state_size()];
    engine.pack(mechanism, state, &mut y);
    let factor = |engine: &mut Engine, y: &[f64], is_held: &dyn Fn(&Given) -> bool| {
        engine.locate(mechanism, y);
        let mut weights = vec![0.0; engine.layout.dofs.len()];
        engine
            .layout
            .axis_dofs
            .iter()
            .zip(given)
            .filter(|(_, given)| !is_held(given))
            .for_each(|(dof, _)| dof.iter().for_each(|&dof| weights[dof] = 1.0));
        engine
            .constraints
            .measure(&mechanism.linkage, &engine.layout, &engine.now);
        engine.constraints.factor(|values| {
            values
                .iter_mut()
                .zip(&weights)
                .for_each(|(value, weight)| *value *= weight)
        });
    };
    let worst = |errors: &mut dyn Iterator<Item = f64>| {
        owners(&mechanism.linkage)
            .zip(errors.map(f64::abs))
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap_or_default()
    };
    for holds_given in [true, false] {
        for _ in 0..100 {
            factor(&mut engine, &y, &|given| holds_given && given.position);
            if worst(&mut engine.constraints.errors.iter().copied()).1 < 1e-3 * ASSEMBLED {
                break;
            }
            engine.close_loops(mechanism, &mut y);
        }
    }
    let velocities = engine.velocities();
    for holds_given in [true, false] {
        factor(&mut engine, &y, &|given| holds_given && given.velocity);
        engine
            .constraints
            .enforce(&mut y[velocities.clone()], |_, _| 0.0);
    }
    for (name, error) in [
        worst(&mut engine.constraints.errors.iter().copied()),
        worst(&mut engine.constraints.rates(&y[velocities])),
    ] {
        if error > ASSEMBLED * (1.0 + state.position().norm()) * 100.0 || error.is_nan() {
            return Err(Unfit::Open(name.into(), error));
        }
    }
    engine.locate(mechanism, &y);
    let changes = state
        .linkage
        .joints
        .iter()
        .zip(&engine.now.joints)
        .zip(given)
        .flat_map(|((before, after), given)| {
            [
                (given.position, after.position - before.position),
                (given.velocity, after.velocity - before.velocity),
            ]
        });
    let moved = changes
        .filter(|change| change.0)
        .map(|change| change.1.abs())
        .fold(0.0, f64::max);
    state.linkage.joints.copy_from_slice(&engine.now.joints);
    Ok(moved)
}
