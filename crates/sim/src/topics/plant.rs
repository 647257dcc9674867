//! The topics of `dynamics`.

use super::convert::{body_frame, header, pose, stamp, stamped_pose, stamped_twist, transform, twist, wrench};
use super::{CLOCK_TOPIC, MODEL_STATES_TOPIC, Out, Sink, WORLD_FRAME, diagnostics};
use crate::{Finished, Order, Tick};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::gazebo_msgs::ModelStates;
use lodestone_messages::lodestone_msgs as msg;
use lodestone_messages::rosgraph_msgs::Clock;
use lodestone_messages::tf2_msgs::TFMessage;
use lodestone_model::{Body, FORMAT_VERSION, World};
use lodestone_physics::BodyState;
use lodestone_physics::fans::Fans;

pub fn write_plant(sink: &mut impl Sink, finished: Finished) {
    let Finished { world, tick, .. } = finished;
    let (mut out, now) = (Out::new(sink, world), stamp(world, tick.index));
    out.each(("/lodestone/world", None), true, || tick.revised.then(|| world_message(world)));
    out.each(("/tf_static", None), true, || tick.revised.then(|| static_frames(world, &now)));
    out.each(("/lodestone/commands", None), false, || tick.orders.iter().map(|order| command(order, tick, &now)));
    out.one((MODEL_STATES_TOPIC, None), || model_states(world, tick));
    out.one(("/tf", None), || moving_frames(world, tick, &now));
    for (index, (body, state)) in world.bodies.iter().zip(&tick.states).enumerate() {
        out.one(("loc/truth/pose", Some(index)), || stamped_pose(&now, state));
        out.one(("loc/truth/twist", Some(index)), || stamped_twist(&now, state));
        if let Some(vehicle) = &body.vehicle {
            out.one(("hw/fans", Some(index)), || fan_state(body, &vehicle.fans, state, &now));
        }
    }
    out.each((diagnostics::TOPIC, None), false, || diagnostics::report(finished));
    // Last, so that in a bag it marks the tick as whole.
    out.one((CLOCK_TOPIC, None), || Clock { clock: now.clone() });
}

fn world_message(world: &World) -> msg::World {
    msg::World { format_version: FORMAT_VERSION, revision: world.revision, json: world.to_json() }
}

fn command(order: &Order, tick: &Tick, now: &Time) -> msg::Command {
    msg::Command {
        header: header(now, ""),
        format_version: FORMAT_VERSION,
        tick: tick.index,
        scripted: order.scripted,
        json: serde_json::json!(order.command).to_string(),
    }
}

fn model_states(world: &World, tick: &Tick) -> ModelStates {
    ModelStates {
        name: world.bodies.iter().map(|body| body.name.clone()).collect(),
        pose: tick.states.iter().map(|state| pose(&state.pose)).collect(),
        twist: tick.states.iter().map(|state| twist(state.velocity_world, state.angular_velocity_world)).collect(),
    }
}

fn moving_frames(world: &World, tick: &Tick, now: &Time) -> TFMessage {
    let bodies = world.bodies.iter().zip(&tick.states);
    let transforms = bodies.map(|(body, state)| transform(header(now, WORLD_FRAME), body_frame(body), &state.pose));
    TFMessage { transforms: transforms.collect() }
}

/// The URDF's links. The root is always `<ns>/body`, whatever else it is called.
fn static_frames(world: &World, now: &Time) -> TFMessage {
    let mut transforms = Vec::new();
    for body in &world.bodies {
        for frame in body.frames.iter().filter(|frame| frame.name != "body") {
            let name = format!("{}/{}", body.name, frame.name);
            transforms.push(transform(header(now, body_frame(body)), name, &frame.link_from_frame));
        }
    }
    TFMessage { transforms }
}

fn fan_state(body: &Body, fans: &Fans, state: &BodyState, now: &Time) -> msg::FanState {
    let thrusts = fans.thrusts(&state.fans);
    msg::FanState {
        header: header(now, body_frame(body)),
        impeller_speed: state.fans.speeds_rad_s.clone(),
        nozzle_opening: state.fans.openings.clone(),
        wrench: wrench(fans.wrench(&thrusts, body.mechanism.root().mass.com_m)),
        nozzle_thrust: thrusts,
    }
}
