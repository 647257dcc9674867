//! The topics of `dynamics`.

use super::convert::{
    body_frame, header, pose, stamp, stamped_pose, stamped_twist, transform, twist, vector, wrench,
};
use super::description::robot_description;
use super::{
    CLOCK_TOPIC, COMMANDS_TOPIC, FANS_TOPIC, JOINT_STATES_TOPIC, Kind, MODEL_STATES_TOPIC, Out,
    Sink, TF_TOPIC, TOTALS_TOPIC, WHEELS_TOPIC, WORLD_FRAME, WORLD_TOPIC, diagnostics, facility,
    markers, sensors, signals,
};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::gazebo_msgs::ModelStates;
use lodestone_messages::geometry_msgs::TransformStamped;
use lodestone_messages::rosgraph_msgs::Clock;
use lodestone_messages::sensor_msgs::JointState;
use lodestone_messages::tf2_msgs::TFMessage;
use lodestone_messages::{lodestone_msgs as msg, std_msgs};
use lodestone_model::{Body, Command, World, WorldCommand};
use lodestone_physics::contact::Mount;
use lodestone_physics::{BodyId, BodyState, LinkId, Pose, Propulsion, Vec3, turn_to, turned};
use lodestone_sim::{Finished, Handling, Order, Tick};
use lodestone_stored::{BAG_FORMAT, command_to_json, world_to_json};

/// The world turned so that its z is up, which RViz takes for granted. The name is NASA's.
const UPRIGHT_FRAME: &str = "rviz";
/// Of what is only looked at, and costs more than a tick's other topics.
const SLOW_PERIOD_NS: u64 = 100_000_000;

pub fn write_plant(sink: &mut impl Sink, finished: Finished) {
    let Finished { world, tick, .. } = finished;
    let (mut out, now) = (Out::new(sink, world), stamp(world, tick.index));
    out.each((WORLD_TOPIC, None), Kind::Latched, || {
        tick.revised.then(|| world_message(world))
    });
    out.each(("/tf_static", None), Kind::Latched, || {
        let mut sensors = tick.sensors.iter();
        let has_new_sensor = sensors.any(|sensor| sensor.added_tick == tick.index);
        (tick.revised || has_new_sensor).then(|| static_frames(world, tick, &now))
    });
    out.each((COMMANDS_TOPIC, None), Kind::Events, || {
        tick.orders
            .iter()
            .filter(|order| !order.is_relayed)
            .map(|order| command(order, tick, &now))
    });
    out.one((MODEL_STATES_TOPIC, None), || model_states(world, tick));
    out.one((TF_TOPIC, None), || moving_frames(world, tick, &now));
    for (index, body, state) in present(world, tick) {
        out.one(("loc/truth/pose", Some(index)), || {
            stamped_pose(&now, &state.root())
        });
        out.one(("loc/truth/twist", Some(index)), || {
            stamped_twist(&now, &state.root())
        });
        if body.mechanism.linkage.named_axes().next().is_some() {
            out.one((JOINT_STATES_TOPIC, Some(index)), || {
                joint_states(body, state, &now)
            });
        }
        if !body.mechanism.linkage.tyres.is_empty() {
            out.one(("handling", Some(index)), || handling(body, state, &now));
        }
        if !state.wheels.is_empty() {
            out.one((WHEELS_TOPIC, Some(index)), || {
                wheel_states(body, state, world.tick_s(), &now)
            });
        }
        if let Some(vehicle) = &body.vehicle {
            out.one((FANS_TOPIC, Some(index)), || {
                fan_state(body, vehicle.propulsion(), state, &now)
            });
        }
        sensors::write(&mut out, tick, index, &now);
    }
    sensors::write_outputs(&mut out, tick);
    signals::write(&mut out, tick, &now);
    facility::write(&mut out, tick, &now);
    write_for_viewers(&mut out, finished, &now);
    let is_due = out.is_due(tick.index, diagnostics::PERIOD_NS);
    out.each((diagnostics::TOPIC, None), Kind::Samples, || {
        is_due.then(|| diagnostics::report(finished))
    });
    // Last, so that in a bag it marks the tick as whole.
    out.one((CLOCK_TOPIC, None), || Clock { clock: now.clone() });
}

fn present<'a>(
    world: &'a World,
    tick: &'a Tick,
) -> impl Iterator<Item = (BodyId, &'a Body, &'a BodyState)> {
    world
        .present()
        .map(|(index, body)| (index, body, &tick.states[index]))
}

fn write_for_viewers(out: &mut Out<impl Sink>, finished: Finished, now: &Time) {
    let Finished { world, tick, .. } = finished;
    let spawned = tick
        .commands()
        .filter(|command| matches!(command, Command::World(WorldCommand::Spawn(_))))
        .count();
    let first_new = if tick.index == 0 {
        0
    } else {
        world.bodies.len() - spawned
    };
    for (index, body) in world.present() {
        out.each(("robot_description", Some(index)), Kind::Latched, || {
            (index.0 >= first_new).then(|| std_msgs::String {
                data: robot_description(body, index),
            })
        });
    }
    let has_new = first_new < world.bodies.len()
        || tick
            .commands()
            .any(|command| matches!(command, Command::World(WorldCommand::Delete { .. })));
    let is_due = out.is_due(tick.index, SLOW_PERIOD_NS);
    out.each(("/markers/bodies", None), Kind::Latched, || {
        has_new.then(|| markers::shapes(world, now, Body::looks))
    });
    out.each(("/markers/coils", None), Kind::Latched, || {
        has_new.then(|| markers::shapes(world, now, |body| body.coil_looks().collect()))
    });
    out.each(("/markers/zones", None), Kind::Latched, || {
        tick.revised.then(|| markers::zones(world, now))
    });
    out.each(("/markers/forces", None), Kind::Samples, || {
        is_due.then(|| markers::forces(finished, now))
    });
    out.each((TOTALS_TOPIC, None), Kind::Samples, || {
        is_due.then(|| totals(finished, now))
    });
}

fn totals(finished: Finished, now: &Time) -> msg::Totals {
    let totals = finished.totals();
    msg::Totals {
        header: header(now, WORLD_FRAME),
        kinetic_energy: totals.kinetic_j,
        gravity_energy: totals.gravity_j,
        magnetic_energy: finished.magnetic_energy_j(),
        spring_energy: totals.spring_j,
        momentum: vector(totals.momentum.force),
        angular_momentum: vector(totals.momentum.torque),
    }
}

/// Writes the world's topic alone, without waiting for a tick.
pub fn write_world(sink: &mut impl Sink, world: &World) {
    Out::new(sink, world).each((WORLD_TOPIC, None), Kind::Latched, || {
        [world_message(world)]
    });
}

fn world_message(world: &World) -> msg::World {
    msg::World {
        format_version: BAG_FORMAT,
        revision: world.revision,
        json: world_to_json(world),
    }
}

fn command(order: &Order, tick: &Tick, now: &Time) -> msg::Command {
    msg::Command {
        header: header(now, ""),
        format_version: BAG_FORMAT,
        tick: tick.index,
        scripted: order.scripted,
        json: command_to_json(&order.command),
    }
}

fn model_states(world: &World, tick: &Tick) -> ModelStates {
    ModelStates {
        name: present(world, tick)
            .map(|(_, body, _)| body.name.clone())
            .collect(),
        pose: present(world, tick)
            .map(|(.., state)| pose(&state.pose))
            .collect(),
        twist: present(world, tick)
            .map(|(.., state)| twist(state.velocity_world, state.angular_velocity_world))
            .collect(),
    }
}

fn moving_frames(world: &World, tick: &Tick, now: &Time) -> TFMessage {
    let mut transforms = Vec::new();
    for (_, body, state) in present(world, tick) {
        transforms.push(transform(
            header(now, WORLD_FRAME),
            body_frame(body),
            &state.pose,
        ));
        if body.mechanism.links.len() > 1 {
            let (links, root_from_world) =
                (body.mechanism.link_states(state), state.pose.inverse());
            let moving = body
                .frames
                .iter()
                .enumerate()
                .filter(|(_, frame)| frame.link != LinkId::ROOT);
            transforms.extend(moving.map(|(index, frame)| {
                link_transform(
                    body,
                    index,
                    &(root_from_world * links[frame.link.0].pose),
                    now,
                )
            }));
        }
    }
    transforms.extend(
        tick.readings
            .iter()
            .filter_map(|readings| sensors::beam_frame(world, tick, readings, now)),
    );
    TFMessage { transforms }
}

/// The URDF's links that are welded to the root, and then the upright frame.
fn static_frames(world: &World, tick: &Tick, now: &Time) -> TFMessage {
    let mut transforms = Vec::new();
    for (id, body) in world.present() {
        // The root is `<ns>/body`, and its own name in the URDF is a second frame in the same place.
        let root_name = body
            .frames
            .first()
            .map(|root| &root.name)
            .filter(|name| *name != "body");
        let alias = |name: &String| {
            transform(
                header(now, body_frame(body)),
                [&body.name, "/", name].concat(),
                &Pose::identity(),
            )
        };
        transforms.extend(root_name.map(alias));
        for (name, mount) in sensors::mounts(body, id, tick) {
            transforms.push(mount_transform(body, name, &mount, now));
        }
        for latch in &body.mechanism.fittings.latches {
            if body.frame(&latch.name).is_err() {
                let name = format!("{}/{}", body.name, latch.name);
                transforms.push(mount_transform(body, name, &latch.mount, now));
            }
        }
        let welded =
            (1..body.frames.len()).filter(|&index| body.frames[index].link == LinkId::ROOT);
        transforms.extend(welded.map(|index| link_transform(body, index, &Pose::identity(), now)));
    }
    let upright = turn_to(Vec3::z(), world.settings.environment.up, Vec3::x());
    transforms.push(transform(
        header(now, WORLD_FRAME),
        UPRIGHT_FRAME.into(),
        &turned(upright),
    ));
    TFMessage { transforms }
}

/// Returns the frame `name` of something that is mounted on a body, under its URDF link.
fn mount_transform(body: &Body, name: String, mount: &Mount, now: &Time) -> TransformStamped {
    let on_part = body.frames[mount.part].link_from_frame.inverse() * mount.link_from_frame;
    transform(header(now, body.frame_id(mount.part)), name, &on_part)
}

fn link_transform(
    body: &Body,
    frame: usize,
    root_from_link: &Pose,
    now: &Time,
) -> TransformStamped {
    transform(
        header(now, body_frame(body)),
        body.frame_id(frame),
        &(root_from_link * body.frames[frame].link_from_frame),
    )
}

/// The effort is the actuator's.
fn joint_states(body: &Body, state: &BodyState, now: &Time) -> JointState {
    let (named, joints, drives) = (
        body.mechanism.linkage.named_axes(),
        &state.linkage.joints,
        &state.linkage.drives,
    );
    JointState {
        header: header(now, ""),
        name: named.clone().map(|(_, axis)| axis.name.clone()).collect(),
        position: named
            .clone()
            .map(|(index, _)| joints[index].position)
            .collect(),
        velocity: named
            .clone()
            .map(|(index, _)| joints[index].velocity)
            .collect(),
        effort: named
            .map(|(index, axis)| drives[index].effort(axis, &joints[index]))
            .collect(),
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

fn fan_state(body: &Body, propulsion: Propulsion, state: &BodyState, now: &Time) -> msg::FanState {
    msg::FanState {
        header: header(now, body_frame(body)),
        impeller_speed: state.fans.speeds_rad_s.clone(),
        nozzle_opening: state.fans.openings.clone(),
        wrench: wrench(propulsion.wrench(&state.fans, body.mechanism.root().mass.com_m)),
        nozzle_thrust: propulsion.thrusts(&state.fans).collect(),
    }
}

fn wheel_states(body: &Body, state: &BodyState, tick_s: f64, now: &Time) -> msg::WheelStates {
    let wheels = body.devices.wheels.iter().zip(&state.wheels);
    msg::WheelStates {
        header: header(now, body_frame(body)),
        momentum: state.wheels.iter().map(|own| own.momentum_n_m_s).collect(),
        torque: wheels
            .clone()
            .map(|(wheel, own)| wheel.torque_n_m(own, tick_s))
            .collect(),
        clipped: wheels
            .clone()
            .any(|(wheel, own)| wheel.is_clipped(own, tick_s)),
    }
}
