//! With no flight software in the loop, a result does not depend on the tick, and keeps what should
//! be conserved.
//!
//! `LODESTONE_SEEDS=0..300` gives the random worlds that range of seeds in place of their usual
//! few.

#[allow(dead_code)]
#[path = "../common/mod.rs"]
mod common;
mod contact;
mod magnets;
mod mechanisms;
mod servos;
mod vibrations;

use common::greatest;
use lodestone_model::Scenario;
use lodestone_physics::{BodyState, Totals, Vec3};
use lodestone_sim::Lockstep;
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};
use std::ops::Range;

const SHORT_TICK_S: f64 = 0.005;
/// The longer tick. Times round up to a tick, so scripts and comparisons keep to multiples of it.
const LONG_TICK_S: f64 = 0.25;

/// A world at one instant.
struct WorldSample {
    states: Vec<BodyState>,
    totals: Totals,
    magnetic_energy_j: f64,
}

impl WorldSample {
    fn energy_j(&self) -> f64 {
        self.totals.kinetic_j
            + self.totals.gravity_j
            + self.totals.spring_j
            + self.magnetic_energy_j
    }
}

/// A run of which only evenly spaced samples are kept.
struct SampledRun {
    scenario: Scenario,
    samples: Vec<WorldSample>,
}

/// The greatest differences between two runs, over every link, joint and sample.
#[derive(Debug, Default)]
struct Differences {
    /// In metres or radians.
    position: f64,
    /// In metres or radians a second.
    velocity: f64,
}

impl SampledRun {
    /// `text` is a scenario in block style that gives no `tick_s`, perhaps after a URDF as for
    /// [`common::load`].
    fn new(text: &str, tick_s: f64, sample_every_s: f64) -> Self {
        let scenario = common::load(&format!("{text}\ntick_s: {tick_s}\n"));
        let ticks_per_sample = scenario.world.ticks_in(sample_every_s);
        let mut simulation = Lockstep::new(&scenario).unwrap();
        let mut samples = Vec::new();
        loop {
            let finished = simulation
                .answer()
                .unwrap_or_else(|cause| panic!("{cause}, at {tick_s} s in\n{text}"));
            if finished.tick.index.is_multiple_of(ticks_per_sample) {
                samples.push(WorldSample {
                    states: finished.tick.states.clone(),
                    totals: finished.totals(),
                    magnetic_energy_j: finished.magnetic_energy_j(),
                });
            }
            if simulation.is_at_end() {
                return Self { scenario, samples };
            }
            simulation
                .advance()
                .unwrap_or_else(|cause| panic!("{cause}, at {tick_s} s in\n{text}"));
        }
    }

    /// Runs a scenario with the short tick and with the long one, sampled at the same times.
    fn at_both_ticks(text: &str) -> [Self; 2] {
        [SHORT_TICK_S, LONG_TICK_S].map(|tick_s| Self::new(text, tick_s, LONG_TICK_S))
    }

    fn differences_from(&self, other: &Self) -> Differences {
        assert_eq!(self.samples.len(), other.samples.len());
        let mut differences = Differences::default();
        for (ours, theirs) in self.samples.iter().zip(&other.samples) {
            for (id, body) in self.scenario.world.bodies.iter().enumerate() {
                let our_links = body.mechanism.link_states(&ours.states[id]);
                let their_links = body.mechanism.link_states(&theirs.states[id]);
                for (a, b) in our_links.iter().zip(their_links) {
                    let apart_m = (a.pose.translation.vector - b.pose.translation.vector).norm();
                    let askew_rad =
                        2.0 * (a.pose.rotation.inverse() * b.pose.rotation).imag().norm();
                    differences.position = differences.position.max(apart_m).max(askew_rad);
                    differences.velocity = differences
                        .velocity
                        .max((a.velocity - b.velocity).norm())
                        .max((a.omega - b.omega).norm());
                }
            }
        }
        differences
    }

    /// The greatest change in momentum, or in angular momentum about the origin, in SI units.
    /// Wheels are counted.
    fn momentum_drift(&self) -> f64 {
        let first = self.samples[0].totals.momentum;
        let drift = |sample: &WorldSample| {
            let now = sample.totals.momentum;
            (now.force - first.force)
                .norm()
                .max((now.torque - first.torque).norm())
        };
        greatest(self.samples.iter().map(drift))
    }

    /// The greatest change in energy, as a share of the greatest kinetic energy.
    fn energy_drift(&self) -> f64 {
        let first_j = self.samples[0].energy_j();
        let energies_j = self.samples.iter().map(WorldSample::energy_j);
        let drift_j = greatest(energies_j.map(|energy_j| (energy_j - first_j).abs()));
        drift_j / greatest(self.samples.iter().map(|sample| sample.totals.kinetic_j))
    }
}

/// The first `usual` seeds, or the range in `LODESTONE_SEEDS`.
fn seeds(usual: u64) -> Range<u64> {
    let Ok(range) = std::env::var("LODESTONE_SEEDS") else {
        return 0..usual;
    };
    let (first, end) = range
        .split_once("..")
        .expect("LODESTONE_SEEDS is a range, such as 0..300");
    first.parse().unwrap()..end.parse().unwrap()
}

struct Random(Pcg64Mcg);

impl Random {
    fn new(seed: u64) -> Self {
        Self(Pcg64Mcg::seed_from_u64(seed))
    }

    fn between(&mut self, min: f64, max: f64) -> f64 {
        min + (max - min) * (self.0.next_u64() as f64 / u64::MAX as f64)
    }

    /// Draws a number whose logarithm is uniformly distributed.
    fn magnitude(&mut self, min: f64, max: f64) -> f64 {
        self.between(min.ln(), max.ln()).exp()
    }

    fn below(&mut self, count: usize) -> usize {
        (self.0.next_u64() % count as u64) as usize
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.between(0.0, 1.0) < probability
    }

    /// Draws a vector whose parts are each within ±`max`.
    fn vector(&mut self, max: f64) -> Vec3 {
        Vec3::from_fn(|_, _| self.between(-max, max))
    }

    /// Draws a [`Self::vector`], and returns it as a YAML list.
    fn list(&mut self, max: f64) -> String {
        format!("{:?}", self.vector(max).as_slice())
    }
}
