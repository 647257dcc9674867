//! A tick with its answers, and the energy and momentum of its world.

use crate::{Answers, Tick};
use lodestone_model::World;
use lodestone_physics::Totals;

/// A tick that every participant has answered.
#[derive(Clone, Copy)]
pub struct Finished<'a> {
    pub world: &'a World,
    pub tick: &'a Tick,

    pub answers: &'a Answers,
}

impl<'a> Finished<'a> {
    /// The spin of impellers and wheels counts in the angular momentum, but not in the energy.
    pub fn totals(self) -> Totals {
        let mut totals = Totals::default();
        let frame = self.world.settings.environment.frame();
        for (body, state) in self.world.bodies.iter().zip(&self.tick.states) {
            totals.add(&body.mechanism, state, &frame);
            totals.momentum.torque += state.pose.rotation * body.rotor_momentum(state);
        }
        totals
    }

    pub fn magnetic_energy_j(self) -> f64 {
        self.answers.emff.potential_j(self.world, self.tick)
    }
}
