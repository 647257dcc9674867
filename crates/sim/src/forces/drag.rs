//! Air drag.

use super::{Evaluation, ForceContext, ForceModel, ForceTarget, LinkSelection, LoadedLink};
use lodestone_model::World;
use lodestone_physics::{BodyId, LinkId};

/// The drag of still air, F = −½ ρ C_d A |v| v. It acts at the centre of mass of each body's root
/// link, and does not depend on the attitude.
#[derive(Clone)]
pub struct AirDrag;

/// Returns ½ ρ C_d A for a body.
fn drag_kg_m(world: &World, body: BodyId) -> f64 {
    0.5 * world.settings.environment.air_density_kg_m3 * world.bodies[body].forces.drag_area_m2
}

impl ForceModel for AirDrag {
    fn name(&self) -> &str {
        "air drag"
    }

    fn evaluation(&self) -> Evaluation {
        Evaluation::SubStepped
    }

    fn select(&self, world: &World, selection: &mut LinkSelection) {
        for (id, body) in world.present() {
            if !body.mechanism.fixed && drag_kg_m(world, id) != 0.0 {
                selection.add_targets(&[ForceTarget::centre_of_mass(id, LinkId::ROOT)]);
            }
        }
    }

    fn apply(&self, context: &ForceContext, links: &mut [LoadedLink]) {
        let root = &mut links[0];
        let velocity = root.velocity();
        let drag_kg_m = drag_kg_m(context.world, root.target().body);
        root.add_force(-(velocity * (drag_kg_m * velocity.norm())));
    }
}
