//! The total energy and momentum of bodies, by which conservation is checked.

use crate::orbit::WorldFrame;
use crate::{BodyState, Mechanism, Wrench};

/// The energy and momentum of a set of bodies.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    /// The kinetic energy of the links and of the joints' armatures.
    pub kinetic_j: f64,
    /// The potential energy in uniform gravity, which is zero at the world's origin.
    pub gravity_j: f64,
    /// The energy stored in the mechanisms' springs.
    pub spring_j: f64,
    /// The linear momentum (as `force`) and the angular momentum about the world's origin (as
    /// `torque`), in world axes.
    pub momentum: Wrench,
}

impl Totals {
    /// Adds one body's energy and momentum, as they are seen from `frame`, to the totals. Neither
    /// is conserved in a frame that turns with an orbit.
    pub fn add(&mut self, mechanism: &Mechanism, state: &BodyState, frame: &WorldFrame) {
        let links = mechanism.link_states(state);
        let link_states = mechanism.links.iter().zip(&links);
        // A fixed root would only add a constant.
        for (link, motion) in link_states.skip(mechanism.fixed.into()) {
            let mass = link.mass.transformed(&motion.pose);
            let (com, velocity) = motion.point_motion(link.mass.com_m);
            let linear = velocity * mass.mass_kg;
            let spin = mass.inertia_kg_m2 * motion.omega;
            self.kinetic_j += 0.5 * (linear.dot(&velocity) + spin.dot(&motion.omega));
            self.gravity_j += frame.potential_j(mass.mass_kg, com);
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
