//! Describes the magnetic parts of one tick as a law, which gives their loads at any pose.

use super::EmffReport;
use crate::Tick;
use lodestone_model::{Body, Command, World, WorldCommand};
use lodestone_physics::magnetics::circuit::Network;
use lodestone_physics::magnetics::{
    EddyModes, InducedParts, LinkSource, MagneticLaw, SourceCurrent, Tone, Tones,
};
use lodestone_physics::{BodyId, LinkId, with_body_ids};
use std::sync::Arc;

/// Fills the law with this tick's parts and currents, and no interactions.
pub fn fill_law(
    law: &mut MagneticLaw,
    world: &World,
    tick: &Tick,
    reports: &[EmffReport],
    network: &Option<Arc<Network>>,
) {
    let settings = &world.settings.emff;
    law.model = settings.model;
    law.tolerance = settings.tolerance;
    law.ac = settings.ac;
    law.from_s = world.time_s(tick.index);
    law.step_s = world.tick_s();
    law.network.clone_from(network);
    law.links.clear();
    law.sources.clear();
    law.interactions.clear();
    // On the real-time clock the answer may be for a world that had other bodies.
    let bodies = &world.bodies[..reports.len().min(world.bodies.len())];
    let has_induced_parts = bodies.iter().any(Body::has_induced_parts);
    let mut first_branch = network.is_some().then_some(0);
    for (id, (body, report)) in with_body_ids(bodies.iter().zip(reports)) {
        if body.is_magnetic() {
            add_body(law, (id, body), report, first_branch, has_induced_parts);
        }
        first_branch = first_branch.map(|first| first + report.coils.len());
    }
    if has_induced_parts {
        update_induced_parts(law, world, tick);
    } else {
        law.induced = None;
    }
}

/// Adds a body's links and sources. With `keeps_dead_coils` the sources keep their places from tick
/// to tick, and so do the couplings that are known for them.
#[inline]
fn add_body(
    law: &mut MagneticLaw,
    (id, body): (BodyId, &Body),
    report: &EmffReport,
    first_branch: Option<usize>,
    keeps_dead_coils: bool,
) {
    let duration_s = report.runs_flat_after_s.unwrap_or(f64::INFINITY);
    for link in (0..body.mechanism.links.len()).map(LinkId) {
        let mut add = |source: LinkSource| {
            law.add_link(id, link, report.field);
            law.add_source(source);
        };
        let coils = body.coils.iter().zip(&report.coils).enumerate();
        for (index, (mounted, reading)) in coils.filter(|(_, (mounted, _))| mounted.link == link) {
            let tones = reading.carried.live_tones();
            let current = match first_branch {
                Some(first) => SourceCurrent::Branch(first + index),
                None if tones.is_empty() && !keeps_dead_coils => continue,
                None => SourceCurrent::Prescribed { tones, duration_s },
            };
            let coil = mounted.coil.clone();
            add(LinkSource { coil, current });
        }
        for (_, coil) in body.magnets.iter().filter(|(own, _)| *own == link) {
            let current = SourceCurrent::Prescribed {
                tones: Tones::from([Tone::ONE]),
                duration_s: f64::INFINITY,
            };
            let coil = coil.clone();
            add(LinkSource { coil, current });
        }
        let has_rod = body.iron_rods.iter().any(|(own, _)| *own == link);
        if has_rod || body.conductors.iter().any(|mounted| mounted.link == link) {
            law.add_link(id, link, report.field);
        }
    }
}

fn update_induced_parts(law: &mut MagneticLaw, world: &World, tick: &Tick) {
    let mut parts = match law.induced.take() {
        Some(parts) if parts.revision == world.revision && parts.link_count == law.links.len() => {
            parts
        }
        _ => induced_parts(law, world),
    };
    // A body that appears or is put elsewhere did not get there through the field.
    let is_a_jump = |command: &Command| matches!(command, Command::World(change) if !matches!(change, WorldCommand::Set(_)));
    let eddies = tick.last_step.eddies.as_ref();
    let goes_on = !tick.commands().any(is_a_jump);
    parts.eddies = eddies
        .filter(|eddies| goes_on && eddies.fits(&parts))
        .cloned();
    law.induced = Some(parts);
}

fn induced_parts(law: &MagneticLaw, world: &World) -> InducedParts {
    let mut parts = InducedParts {
        revision: world.revision,
        link_count: law.links.len(),
        ..InducedParts::default()
    };
    for (index, carrier) in law.links.iter().enumerate() {
        let body = &world.bodies[carrier.body];
        for (_, rod) in body
            .iron_rods
            .iter()
            .filter(|(link, _)| *link == carrier.link)
        {
            parts.rods.push((index, rod.clone()));
        }
        let conductors = body.conductors_on(carrier.link);
        if !conductors.is_empty() {
            parts.conductors.push((index, EddyModes::of(&conductors)));
        }
    }
    parts
}
