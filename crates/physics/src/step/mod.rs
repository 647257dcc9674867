//! Advances every body by one tick.
//!
//! A body that cannot reach another takes classical Runge-Kutta steps. Bodies that can are
//! gathered into islands, and only those are sub-stepped.

mod broad_phase;
mod dormand_prince;
mod island;
mod motion;
mod touch;

pub use touch::{ContactReport, Touch};

use crate::contact::{ContactLaw, Manifold};
use crate::{BodyState, LinkId, Mechanism, Vec3, Wrench};
use motion::{Motion, Mover};

/// What acts on one body throughout a tick, besides contact.
#[derive(Clone, Debug, Default)]
pub struct Loads {
    pub on_links: Vec<LinkLoad>,
    pub gravity_m_s2: Vec3,
    /// Air drag is this times the speed squared.
    pub drag_kg_m: f64,
    /// Angular momentum of rotors in the root link's axes, at the start and the end of the tick.
    pub rotor_momentum: [Vec3; 2],
}

/// A load about a link's centre of mass.
#[derive(Clone, Copy, Debug)]
pub struct LinkLoad {
    pub link: LinkId,
    pub wrench: Wrench,
    pub axes: Axes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Axes {
    #[default]
    World,
    /// The load turns with the link.
    Body,
}

/// Bodies are named by their index.
#[derive(Debug, PartialEq)]
pub enum StepError {
    /// Its state is no longer finite, or it spins too fast to follow.
    Diverged { body: usize },
    /// The contact between these two needs more sub-steps than the law allows.
    TooStiff { bodies: [usize; 2] },
}

/// On an error `states` is unchanged.
pub fn step(
    mechanisms: &[&Mechanism],
    loads: &[Loads],
    law: &ContactLaw,
    step_s: f64,
    states: &mut [BodyState],
) -> Result<ContactReport, StepError> {
    let movers: Vec<Mover> = mechanisms
        .iter()
        .zip(loads)
        .zip(&*states)
        .map(|((mechanism, loads), state)| Mover::new(mechanism, loads, state, step_s))
        .collect();
    let free_ends = movers.iter().enumerate().map(|(body, mover)| mover.fly().ok_or(StepError::Diverged { body }));
    let mut ends: Vec<Motion> = free_ends.collect::<Result<_, _>>()?;
    let report = collide(&movers, law, step_s, &mut ends)?;
    for ((mover, end), state) in movers.iter().zip(&ends).zip(states) {
        mover.store(end, state);
    }
    Ok(report)
}

/// Replaces the free flight in `ends` for every body that may touch another.
fn collide(movers: &[Mover], law: &ContactLaw, step_s: f64, ends: &mut [Motion]) -> Result<ContactReport, StepError> {
    let mut reaches: Vec<f64> = movers.iter().zip(&*ends).map(|(mover, end)| mover.free_reach(end)).collect();
    loop {
        let mut report = ContactReport::default();
        let mut reached_further = false;
        for pairs in broad_phase::islands(movers, &reaches, law) {
            for member in island::advance(movers, &pairs, law.max_substeps, step_s, &mut report)? {
                ends[member.body] = member.end;
                // Knocked beyond its reach, a body may have passed one that was left out.
                if member.travel_m > reaches[member.body] {
                    reaches[member.body] = 2.0 * member.travel_m;
                    reached_further = true;
                }
            }
        }
        if !reached_further {
            return Ok(report);
        }
    }
}

/// The deepest penetration between two bodies as they stand; negative if they are apart.
pub fn overlap(a: (&Mechanism, &BodyState), b: (&Mechanism, &BodyState)) -> f64 {
    let mut manifold = Manifold::default();
    let mut deepest = f64::NEG_INFINITY;
    for on_a in &a.0.root().colliders {
        for on_b in &b.0.root().colliders {
            deepest = deepest.max(manifold.find(&on_a.placed(&a.1.pose), &on_b.placed(&b.1.pose)));
        }
    }
    deepest
}
