//! The loads of air and of sunlight on the bodies that give an area.

use super::{Evaluation, ForceContext, ForceModel, ForceTarget, LinkSelection, LoadedLink};
use lodestone_model::{Body, World};
use lodestone_physics::step::Axes;

/// The drag of the air, F = −½ ρ C_d A |v| v, on each body's `drag_area_m2` and on its panels.
#[derive(Clone)]
pub struct AirDrag;

/// The pressure of sunlight in orbit, on each body's `sunlight_area_m2` and on its panels.
#[derive(Clone)]
pub struct SunlightPressure;

/// Selects each link that has a panel, and the root of each body whose `area_m2` is not zero.
fn select_areas(world: &World, selection: &mut LinkSelection, area_m2: fn(&Body) -> f64) {
    for (id, body) in world.present() {
        for link in body.links_with_area(area_m2(body) > 0.0) {
            selection.add_targets(&[ForceTarget::centre_of_mass(id, link)]);
        }
    }
}

impl ForceModel for AirDrag {
    fn name(&self) -> &str {
        "air drag"
    }

    fn evaluation(&self) -> Evaluation {
        Evaluation::SubStepped
    }

    fn select(&self, world: &World, selection: &mut LinkSelection) {
        if world.settings.environment.has_air() {
            select_areas(world, selection, |body| body.forces.drag_area_m2);
        }
    }

    fn apply(&self, context: &ForceContext, links: &mut [LoadedLink]) {
        let link = &mut links[0];
        let body = &context.world.bodies[link.target().body];
        let environment = &context.world.settings.environment;
        let drag = body.drag(
            environment,
            context.frame,
            link.target().link,
            &link.link_frame(),
        );
        link.add_wrench(drag, Axes::World);
    }
}

impl ForceModel for SunlightPressure {
    fn name(&self) -> &str {
        "sunlight pressure"
    }

    fn evaluation(&self) -> Evaluation {
        Evaluation::SubStepped
    }

    fn select(&self, world: &World, selection: &mut LinkSelection) {
        if world.settings.environment.has_sunlight_pressure() {
            select_areas(world, selection, |body| body.forces.sunlight_area_m2);
        }
    }

    fn apply(&self, context: &ForceContext, links: &mut [LoadedLink]) {
        let link = &mut links[0];
        let body = &context.world.bodies[link.target().body];
        let environment = &context.world.settings.environment;
        if let Some(sunlight) = environment.sunlight(context.frame, link.position()) {
            let pressure =
                body.sunlight_pressure(&sunlight, link.target().link, &link.link_frame());
            link.add_wrench(pressure, Axes::World);
        }
    }
}
