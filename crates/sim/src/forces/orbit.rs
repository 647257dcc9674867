//! The loads that come of the world's frame going round an orbit.

use super::{Evaluation, ForceContext, ForceModel, ForceTarget, LinkSelection, LoadedLink};
use lodestone_model::World;
use lodestone_physics::LinkId;
use lodestone_physics::orbit::OrbitingMass;
use lodestone_physics::step::Axes;

/// The Earth's gravity less the origin's, its torque, and the apparent load of the turning axes, on
/// every link.
#[derive(Clone)]
pub struct OrbitTerms;

impl ForceModel for OrbitTerms {
    fn name(&self) -> &str {
        "orbit"
    }

    fn evaluation(&self) -> Evaluation {
        Evaluation::SubStepped
    }

    fn select(&self, world: &World, selection: &mut LinkSelection) {
        if world.settings.environment.orbit.is_none() {
            return;
        }
        for (id, body) in world.present() {
            for link in 0..body.mechanism.links.len() {
                selection.add_targets(&[ForceTarget::centre_of_mass(id, LinkId(link))]);
            }
        }
    }

    fn apply(&self, context: &ForceContext, links: &mut [LoadedLink]) {
        let link = &mut links[0];
        let mass = context.mass(link).rotated(&link.link_axes());
        let load = context.frame.orbit_load(&OrbitingMass {
            mass_kg: mass.mass_kg,
            inertia: mass.inertia_kg_m2,
            position: link.position(),
            velocity: link.velocity(),
            omega: link.angular_velocity(),
            rotor_momentum: link.rotor_momentum(),
        });
        link.add_wrench(load, Axes::World);
    }
}
