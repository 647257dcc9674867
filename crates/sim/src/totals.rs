//! The energy and momentum of a whole world.

use crate::{Answer, Finished};
use lodestone_physics::Totals;

impl Finished<'_> {
    /// The impellers' spin counts in the angular momentum, but not in the energy.
    pub fn totals(self) -> Totals {
        let mut totals = Totals::default();
        for (body, state) in self.world.bodies.iter().zip(&self.tick.states) {
            totals.add(&body.mechanism, state, self.world.settings.environment.gravity_m_s2);
            if let Some(vehicle) = &body.vehicle {
                totals.momentum.torque += state.pose.rotation * vehicle.fans.spin_momentum(&state.fans);
            }
        }
        totals
    }

    /// −Σ M·I·I over the pairs, whose gradient is the load at steady currents. NaN if the model has no M.
    pub fn magnetic_energy_j(self) -> f64 {
        let Some(Answer::Emff(emff)) = self.answers.first() else { return 0.0 };
        let mut coils = Vec::new();
        for (index, ((body, state), currents)) in
            self.world.bodies.iter().zip(&self.tick.states).zip(&emff.currents_a).enumerate()
        {
            let links = body.coils.iter().map(|mounted| (index, mounted.link));
            coils.extend(links.zip(body.placed_coils(state)).zip(currents).filter(|(_, current)| **current != 0.0));
        }
        let (settings, mut energy_j) = (&self.world.settings.emff, 0.0);
        for (index, ((link_b, b), current_b)) in coils.iter().enumerate() {
            for ((_, a), current_a) in coils[..index].iter().filter(|((link_a, _), _)| link_a != link_b) {
                let mutual_h = settings.model.couple(a, b, settings.tolerance).ok().and_then(|pair| pair.mutual_h);
                energy_j -= mutual_h.unwrap_or(f64::NAN) * *current_a * *current_b;
            }
        }
        energy_j
    }
}
