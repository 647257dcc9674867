//! Answers with the law of contact, never a force: one held for a whole tick would add energy to every bounce.

use lodestone_model::{Body, World};
use lodestone_physics::contact::ContactLaw;

pub fn law(world: &World) -> ContactLaw {
    let settings = &world.settings;
    let surface = |body: &Body| {
        let named = body.material.as_ref().and_then(|name| settings.materials.get(name));
        body.collide.then_some(*named.unwrap_or(&settings.contact.default_material))
    };
    ContactLaw { surfaces: world.bodies.iter().map(surface).collect(), max_substeps: settings.contact.max_substeps }
}
