//! What a robot knows of docks, and of the bodies that it is latched to.

use crate::Tick;
use lodestone_flight::Berth;
use lodestone_model::World;
use lodestone_physics::contact::LatchId;
use lodestone_physics::{BodyId, MassProperties, Vec3};

/// The bodies that are latched to this one, and move with it.
pub fn partners(world: &World, tick: &Tick, body: BodyId) -> Vec<BodyId> {
    let is_still = |other: BodyId| world.bodies[other].mechanism.fixed;
    let mut all = tick.contacts.latched_to(body, is_still);
    all.retain(|&other| !is_still(other) && !world.bodies[other].is_deleted);
    all
}

/// In the frame of the body's root link.
pub fn joint_mass(world: &World, tick: &Tick, body: BodyId, partners: &[BodyId]) -> MassProperties {
    let own = |index: BodyId| {
        world.bodies[index]
            .mechanism
            .locked_mass(&tick.states[index])
    };
    let root_from = |other: BodyId| tick.states[body].pose.inverse() * tick.states[other].pose;
    partners.iter().fold(own(body), |sum, &other| {
        sum.joined(&own(other).transformed(&root_from(other)))
    })
}

/// The number of the berth that holds it.
pub fn berth_of(world: &World, tick: &Tick, body: BodyId) -> Option<u8> {
    let mut holds = tick.contacts.holds.iter().filter(|hold| hold.held == body);
    holds.find_map(|hold| {
        world.bodies[hold.latch.body]
            .mechanism
            .fittings
            .latches
            .get(hold.latch.latch)?
            .berth
    })
}

/// Those that one of its ports fits.
pub fn berths(world: &World, tick: &Tick, body: BodyId) -> Vec<Berth> {
    let (robot, mut all) = (&world.bodies[body].mechanism, Vec::new());
    for (index, dock) in world.present().filter(|other| other.0 != body) {
        for (number, latch) in dock.mechanism.fittings.latches.iter().enumerate() {
            let port = robot
                .fittings
                .ports
                .iter()
                .find(|port| port.fits == latch.fits);
            let Some((berth, port)) = latch.berth.zip(port) else {
                continue;
            };
            let seat = dock.mechanism.link_states(&tick.states[index])[latch.mount.link.0].pose
                * latch.mount.link_from_frame;
            let port = robot.link_states(&tick.states[body])[port.mount.link.0].pose
                * port.mount.link_from_frame;
            let hold = tick.contacts.holds.iter().find(|hold| {
                hold.latch
                    == LatchId {
                        body: index,
                        latch: number,
                    }
                    && hold.held != body
            });
            all.push(Berth {
                number: berth,
                names: [dock.name.clone(), latch.name.clone()],
                complete: seat * port.inverse() * tick.states[body].pose,
                outward: seat.rotation * Vec3::x(),
                guest: hold.map(|hold| world.bodies[hold.held].name.clone()),
            });
        }
    }
    all
}
