//! A tick with its answers, and the energy and momentum of its world.

use crate::{Answer, EmffAnswer, FormationAnswer, Tick};
use lodestone_model::World;
use lodestone_physics::Totals;

/// A tick that every participant has answered.
#[derive(Clone, Copy)]
pub struct Finished<'a> {
    pub world: &'a World,
    pub tick: &'a Tick,
    /// In the order of the roster.
    pub answers: &'a [Answer],
}

impl<'a> Finished<'a> {
    pub fn emff(self) -> Option<&'a EmffAnswer> {
        if let Some(Answer::Emff(answer)) = self.answers.first() {
            Some(answer)
        } else {
            None
        }
    }

    pub fn formation(self) -> Option<&'a FormationAnswer> {
        if let Some(Answer::Formation(answer)) = self.answers.last() {
            Some(answer)
        } else {
            None
        }
    }

    /// The spin of impellers and wheels counts in the angular momentum, but not in the energy.
    pub fn totals(self) -> Totals {
        let mut totals = Totals::default();
        for (body, state) in self.world.bodies.iter().zip(&self.tick.states) {
            totals.add(
                &body.mechanism,
                state,
                self.world.settings.environment.gravity_m_s2,
            );
            totals.momentum.torque += state.pose.rotation * body.rotor_momentum(state);
        }
        totals
    }

    pub fn magnetic_energy_j(self) -> f64 {
        self.emff()
            .map_or(0.0, |emff| emff.potential_j(self.world, self.tick))
    }
}
