//! The topics of `dynamics`.

use super::convert::{body_frame, header, pose, stamp, stamped_pose, stamped_twist, transform, twist, vector, wrench};
use super::{CLOCK_TOPIC, MODEL_STATES_TOPIC, Out, Sink, WORLD_FRAME, diagnostics};
use crate::handling::Handling;
use crate::{Finished, Order, Tick};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::gazebo_msgs::ModelStates;
use lodestone_messages::geometry_msgs::TransformStamped;
use lodestone_messages::lodestone_msgs as msg;
use lodestone_messages::rosgraph_msgs::Clock;
use lodestone_messages::sensor_msgs::JointState;
use lodestone_messages::tf2_msgs::TFMessage;
use lodestone_model::{Body, FORMAT_VERSION, Frame, World};
use lodestone_physics::fans::Fans;
use lodestone_physics::{BodyState, LinkId, Pose};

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
        if body.mechanism.linkage.named_axes().next().is_some() {
            out.one(("joint_states", Some(index)), || joint_states(body, state, &now));
        }
        if !body.mechanism.linkage.tyres.is_empty() {
            out.one(("handling", Some(index)), || handling(body, state, &now));
        }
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
    let mut transforms = Vec::new();
    for (body, state) in world.bodies.iter().zip(&tick.states) {
        transforms.push(transform(header(now, WORLD_FRAME), body_frame(body), &state.pose));
        if body.mechanism.links.len() > 1 {
            let (links, root_from_world) = (body.mechanism.link_states(state), state.pose.inverse());
            let moving = body.frames.iter().filter(|frame| frame.link != LinkId::ROOT);
            transforms.extend(
                moving.map(|frame| link_transform(body, frame, &(root_from_world * links[frame.link.0].pose), now)),
            );
        }
    }
    TFMessage { transforms }
}

/// The URDF's links that are welded to the root, which is always `<ns>/body` whatever else it is called.
fn static_frames(world: &World, now: &Time) -> TFMessage {
    let mut transforms = Vec::new();
    for body in &world.bodies {
        let welded = body
            .frames
            .iter()
            .enumerate()
            .filter(|(index, frame)| frame.link == LinkId::ROOT && (*index, &*frame.name) != (0, "body"));
        transforms.extend(welded.map(|(_, frame)| link_transform(body, frame, &Pose::identity(), now)));
    }
    TFMessage { transforms }
}

fn link_transform(body: &Body, frame: &Frame, root_from_link: &Pose, now: &Time) -> TransformStamped {
    // The root has taken that name.
    let own_name = if frame.name == "body" { "body_link" } else { &frame.name };
    transform(
        header(now, body_frame(body)),
        [&body.name, "/", own_name].concat(),
        &(root_from_link * frame.link_from_frame),
    )
}

/// The effort is the actuator's.
fn joint_states(body: &Body, state: &BodyState, now: &Time) -> JointState {
    let (named, joints, drives) = (body.mechanism.linkage.named_axes(), &state.linkage.joints, &state.linkage.drives);
    JointState {
        header: header(now, ""),
        name: named.clone().map(|(_, axis)| axis.name.clone()).collect(),
        position: named.clone().map(|(index, _)| joints[index].position).collect(),
        velocity: named.clone().map(|(index, _)| joints[index].velocity).collect(),
        effort: named.map(|(index, axis)| drives[index].effort(axis, &joints[index])).collect(),
    }
}

fn handling(body: &Body, state: &BodyState, now: &Time) -> msg::Handling {
    let handling = Handling::of(&state.root(), state.accel_world);
    msg::Handling {
        header: header(now, body_frame(body)),
        roll: handling.roll_rad,
        pitch: handling.pitch_rad,
        side_slip: handling.side_slip_rad,
        yaw_rate: handling.yaw_rate_rad_s,
        speed: handling.speed_m_s,
        accel: vector(handling.accel_m_s2),
    }
}

fn fan_state(body: &Body, fans: &Fans, state: &BodyState, now: &Time) -> msg::FanState {
    msg::FanState {
        header: header(now, body_frame(body)),
        impeller_speed: state.fans.speeds_rad_s.clone(),
        nozzle_opening: state.fans.openings.clone(),
        wrench: wrench(fans.wrench(&state.fans, body.mechanism.root().mass.com_m)),
        nozzle_thrust: fans.thrusts(&state.fans).collect(),
    }
}
