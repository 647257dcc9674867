//! A body's energy and momentum.

use crate::{BodyState, Mechanism, Vec3, Wrench};

#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub kinetic_j: f64,
    /// Zero at the world's origin.
    pub gravity_j: f64,
    pub spring_j: f64,
    /// Linear, and angular about the world's origin.
    pub momentum: Wrench,
}

impl Totals {
    pub fn add(&mut self, mechanism: &Mechanism, state: &BodyState, gravity_m_s2: Vec3) {
        let links = mechanism.link_states(state);
        // A fixed root would only add a constant.
        for (link, now) in mechanism
            .links
            .iter()
            .zip(&links)
            .skip(mechanism.fixed.into())
        {
            let (mass, (com, velocity)) =
                (link.mass.transformed(&now.pose), now.point(link.mass.com_m));
            let (linear, spin) = (velocity * mass.mass_kg, mass.inertia_kg_m2 * now.omega);
            self.kinetic_j += 0.5 * (linear.dot(&velocity) + spin.dot(&now.omega));
            self.gravity_j -= mass.mass_kg * gravity_m_s2.dot(&com);
            self.momentum += Wrench {
                force: linear,
                torque: spin + com.cross(&linear),
            };
        }
        let axes = mechanism.linkage.axes.iter().zip(&state.linkage.joints);
        self.kinetic_j += axes
            .map(|(axis, joint)| 0.5 * axis.armature * joint.velocity.powi(2))
            .sum::<f64>();
        self.spring_j += mechanism
            .linkage
            .spring_energy_j(&state.linkage.joints, &links);
    }
}
