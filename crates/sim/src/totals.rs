//! The energy and momentum of a whole world.

use crate::Finished;
use lodestone_physics::Totals;

impl Finished<'_> {
    /// The spin of impellers and wheels counts in the angular momentum, but not in the energy.
    pub fn totals(self) -> Totals {
        let mut totals = Totals::default();
        for (body, state) in self.world.bodies.iter().zip(&self.tick.states) {
            totals.add(&body.mechanism, state, self.world.settings.environment.gravity_m_s2);
            totals.momentum.torque += state.pose.rotation * body.rotor_momentum(state);
        }
        totals
    }

    pub fn magnetic_energy_j(self) -> f64 {
        self.emff().map_or(0.0, |emff| emff.potential_j(self.world, self.tick))
    }
}
