//! Force and torque between every pair of coils.
//!
//! Pairs are evaluated where the bodies would coast to by mid-tick. That is the leapfrog rule: second
//! order, and with equal and opposite wrenches it keeps momentum and angular momentum to rounding.

use crate::Tick;
use lodestone_model::{Command, EmffSettings, World};
use lodestone_physics::magnetics::{Coil, CoilModel};
use lodestone_physics::{LinkId, Vec3, Wrench};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EmffAnswer {
    /// Amperes, by body and coil.
    pub currents_a: Vec<Vec<f64>>,
    /// One for each coil that carries current: its body and link, and its load in world axes about
    /// that link's centre of mass.
    pub loads: Vec<(usize, LinkId, Wrench)>,
}

/// A coil that carries current, at mid-tick.
struct LiveCoil {
    body: usize,
    link: LinkId,
    coil: Coil,
    current_a: f64,
    /// From the link's centre of mass to the coil's centre.
    arm: Vec3,
    velocity: Vec3,
    /// How fast tilting moves the wire.
    rim_speed: f64,
}

pub fn step(world: &World, currents: &mut Vec<Vec<f64>>, tick: &Tick) -> Result<EmffAnswer, String> {
    currents.extend(world.bodies[currents.len()..].iter().map(|body| body.start.coil_current_a.clone()));
    for command in tick.commands() {
        // The body may have been deleted since, and its name taken by another.
        if let Command::Current { body, amperes } = command
            && let Some(own) =
                world.find(body).ok().map(|body| &mut currents[body]).filter(|own| own.len() == amperes.len())
        {
            own.clone_from(amperes);
        }
    }
    currents.iter_mut().zip(&world.bodies).filter(|(_, body)| body.is_deleted).for_each(|(own, _)| own.clear());
    let half_tick_s = 0.5 * world.tick_s();
    let coils = live_coils(world, currents, tick, half_tick_s);
    let mut about_centres = vec![Wrench::default(); coils.len()];
    for (index_b, b) in coils.iter().enumerate() {
        for (index_a, a) in coils[..index_b].iter().enumerate().filter(|(_, a)| (a.body, a.link) != (b.body, b.link)) {
            let on_b = load(&world.settings.emff, a, b, half_tick_s).map_err(|cause| {
                format!("the coils of {} and {}: {cause}", world.bodies[a.body].name, world.bodies[b.body].name)
            })?;
            about_centres[index_b] += on_b;
            about_centres[index_a] += (on_b * -1.0).shifted(a.coil.centre_m - b.coil.centre_m);
        }
    }
    let loads = coils.iter().zip(about_centres).map(|(coil, load)| (coil.body, coil.link, load.shifted(-coil.arm)));
    Ok(EmffAnswer { currents_a: currents.clone(), loads: loads.collect() })
}

fn live_coils(world: &World, currents: &[Vec<f64>], tick: &Tick, ahead_s: f64) -> Vec<LiveCoil> {
    let mut coils = Vec::new();
    for (index, ((body, state), currents)) in world.bodies.iter().zip(&tick.states).zip(currents).enumerate() {
        if currents.iter().all(|&current_a| current_a == 0.0) {
            continue;
        }
        let links = body.mechanism.link_states(state);
        for (mounted, &current_a) in body.coils.iter().zip(currents).filter(|(_, current)| **current != 0.0) {
            let (link, com_link) = (&links[mounted.link.0], body.mechanism.links[mounted.link.0].mass.com_m);
            let world_from_link = link.coasted_pose(com_link, ahead_s);
            let coil = mounted.coil.transformed(&world_from_link);
            coils.push(LiveCoil {
                body: index,
                link: mounted.link,
                coil,
                current_a,
                arm: world_from_link.rotation * (mounted.coil.centre_m - com_link),
                velocity: link.point(mounted.coil.centre_m).1,
                rim_speed: link.omega.cross(&coil.axis).norm() * coil.radius_m,
            });
        }
    }
    coils
}

/// On `b`, about its centre.
fn load(settings: &EmffSettings, a: &LiveCoil, b: &LiveCoil, half_tick_s: f64) -> Result<Wrench, String> {
    // A singular pose is almost never met at mid-tick exactly, but passing one gives nonsense.
    let rims = if settings.model == CoilModel::Exact { a.rim_speed + b.rim_speed } else { 0.0 };
    let travel_m = ((b.velocity - a.velocity).norm() + rims) * half_tick_s;
    let near = (b.coil.centre_m - a.coil.centre_m).norm() <= a.coil.radius_m + b.coil.radius_m + travel_m;
    if near && settings.model.clearance(&a.coil, &b.coil) < travel_m {
        return Err(format!("within this tick {}", settings.model.singularity()));
    }
    let coupling = settings.model.couple(&a.coil, &b.coil, settings.tolerance).map_err(|cause| cause.to_string())?;
    Ok(coupling.on_b * (a.current_a * b.current_a))
}
