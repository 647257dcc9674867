//! The messages that show a tick to a guest.

use lodestone_messages::lodestone_msgs::{GuestBody, GuestTick};
use lodestone_model::World;
use lodestone_physics::BodyId;
use lodestone_sim::Tick;
use lodestone_topics::{WORLD_FRAME, convert};

/// Returns the message that shows a guest every body in a tick. Its answer must repeat `serial`.
pub fn tick_message(world: &World, tick: &Tick, serial: u64) -> GuestTick {
    let bodies = world.present().map(|(id, _)| body_message(world, tick, id));
    GuestTick {
        header: convert::header(&convert::stamp(world, tick.index), WORLD_FRAME),
        serial,
        tick: tick.index,
        step_s: world.tick_s(),
        bodies: bodies.collect(),
    }
}

/// Returns the message that shows a guest the true and the estimated state of one body.
pub fn body_message(world: &World, tick: &Tick, id: BodyId) -> GuestBody {
    let body = &world.bodies[id];
    let state = &tick.states[id];
    let estimate = tick.estimate(id);
    let wheel_momenta = state.wheels.iter().map(|wheel| wheel.momentum_n_m_s);
    GuestBody {
        name: body.name.clone(),
        pose: convert::pose(&state.pose),
        twist: convert::nasa_twist(&state.root()),
        estimated_pose: convert::pose(&estimate.pose),
        estimated_twist: convert::nasa_twist(&estimate),
        inertia: convert::inertia(&body.mechanism.locked_mass(state)),
        wheel_momentum: wheel_momenta.collect(),
    }
}
