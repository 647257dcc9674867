//! The topics of contact, latches and load sensors. Each tells of the tick that ends at its stamp.

use super::convert::{header, point, stamped_wrench, time, vector, wrench};
use super::sensors::named_frame_id;
use super::{
    CONTACT_POINTS_TOPIC, CONTACT_WRENCH_TOPIC, CONTACTS_TOPIC, TopicKind, TopicSink, TopicWriter,
    WORLD_FRAME, markers, on_body,
};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::geometry_msgs::WrenchStamped;
use lodestone_messages::lodestone_msgs as msg;
use lodestone_model::World;
use lodestone_physics::BodyId;
use lodestone_physics::step::{
    ClosedLatch, ContactEvent, ContactForce, LoadSensorReading, PairContact, StepReport,
};
use lodestone_sim::Tick;

/// Writes the world's contact topics, and then each body's.
pub(super) fn write(out: &mut TopicWriter<impl TopicSink>, tick: &Tick, now: &Time) {
    let world = out.world;
    let report = &tick.last_step;
    let contact = |touch: &PairContact| msg::Contact {
        bodies: names(world, touch.bodies),
        peak_force_n: touch.peak_force_n,
        max_penetration_m: touch.max_penetration_m,
        time_in_contact_s: touch.time_in_contact_s,
    };
    out.sample(CONTACTS_TOPIC, || msg::Contacts {
        header: header(now, WORLD_FRAME),
        contacts: report.pairs.iter().map(contact).collect(),
    });
    let is_touching = !report.points.is_empty();
    out.write(CONTACT_POINTS_TOPIC, TopicKind::Samples, || {
        is_touching.then(|| points(world, now, &report.points))
    });
    out.write("/markers/contacts", TopicKind::Samples, || {
        is_touching.then(|| markers::contacts(tick, now))
    });
    out.write("/contact_events", TopicKind::Events, || {
        report
            .events
            .iter()
            .map(|event| event_message(world, tick, event))
    });
    out.write("/contact_loads", TopicKind::Samples, || {
        loads(world, report, now)
    });
    if world.settings.contact.record_substeps {
        out.write("/contact_substeps", TopicKind::Samples, || {
            let instants = report
                .substep_points
                .chunk_by(|a, b| a.after_s == b.after_s);
            instants.map(|samples| {
                let stamp = stamp_within(world, tick, samples[0].after_s);
                points(world, &stamp, samples.iter().map(|sample| &sample.point))
            })
        });
    }
    for (index, body) in world.present() {
        out.sample(on_body(index, CONTACT_WRENCH_TOPIC), || {
            stamped_wrench(now, report.mean_load(index))
        });
        for (number, sensor) in body.mechanism.docking.load_sensors.iter().enumerate() {
            let name = on_body(index, "contact/sensors/{}").with_part(number, &sensor.name);
            out.write(name, TopicKind::Samples, || {
                let mut readings = report.load_sensors.iter();
                let reading =
                    readings.find(|reading| reading.body == index && reading.sensor == number)?;
                Some(WrenchStamped {
                    header: header(now, named_frame_id(body, &sensor.name)),
                    wrench: wrench(reading.last.load.into()),
                })
            });
        }
    }
}

fn names(world: &World, bodies: [BodyId; 2]) -> [String; 2] {
    bodies.map(|body| world.bodies[body].name.clone())
}

/// Returns the name of a body's latch, which is empty once the body is deleted.
fn latch_name(world: &World, body: BodyId, latch: Option<usize>) -> String {
    let latches = &world.bodies[body].mechanism.docking.latches;
    let latch = latch.and_then(|index| latches.get(index));
    latch.map(|latch| latch.name.clone()).unwrap_or_default()
}

/// Returns the time `after_s` into the step that led to this tick.
fn stamp_within(world: &World, tick: &Tick, after_s: f64) -> Time {
    time(tick.index.saturating_sub(1) * world.tick_ns + (after_s * 1e9).round() as u64)
}

fn points<'a>(
    world: &World,
    stamp: &Time,
    touches: impl IntoIterator<Item = &'a ContactForce>,
) -> msg::ContactPoints {
    let message = |touch: &ContactForce| msg::ContactPoint {
        bodies: names(world, touch.bodies),
        position: point(touch.position),
        force: vector(touch.force),
        normal: vector(touch.normal),
        depth_m: touch.depth_m,
    };
    msg::ContactPoints {
        header: header(stamp, WORLD_FRAME),
        points: touches.into_iter().map(message).collect(),
    }
}

fn event_message(world: &World, tick: &Tick, event: &ContactEvent) -> msg::ContactEvent {
    msg::ContactEvent {
        header: header(&stamp_within(world, tick, event.after_s), WORLD_FRAME),
        kind: event.kind as u8,
        bodies: names(world, event.bodies),
        latch: latch_name(world, event.bodies[0], event.latch),
        speed_m_s: event.speed_m_s,
    }
}

/// Returns the loads of contacts, latches and load sensors, unless there are none.
fn loads(world: &World, report: &StepReport, now: &Time) -> Option<msg::ContactLoads> {
    let readings = report.load_sensors.iter();
    let sensors = Vec::from_iter(readings.filter_map(|reading| sensor_load(world, reading)));
    if report.pairs.is_empty() && report.closed_latches.is_empty() && sensors.is_empty() {
        return None;
    }
    let pair = |touch: &PairContact| msg::PairLoad {
        bodies: names(world, touch.bodies),
        peak_force_n: touch.peak_force_n,
        impulse: vector(touch.impulse_n_s),
    };
    let hold = |hold: &ClosedLatch| msg::LatchHold {
        bodies: names(world, [hold.latch.body, hold.port_body]),
        latch: latch_name(world, hold.latch.body, Some(hold.latch.latch)),
    };
    Some(msg::ContactLoads {
        header: header(now, WORLD_FRAME),
        pairs: report.pairs.iter().map(pair).collect(),
        holds: report.closed_latches.iter().map(hold).collect(),
        sensors,
    })
}

/// Returns the extremes of a load sensor's six components, unless it bore nothing or is deleted.
fn sensor_load(world: &World, reading: &LoadSensorReading) -> Option<msg::SensorLoad> {
    let [min, max] = [reading.extremes.min, reading.extremes.max]
        .map(|samples| std::array::from_fn(|part| samples[part].load[part]));
    if min == [0.0; 6] && max == [0.0; 6] {
        return None;
    }
    let body = &world.bodies[reading.body];
    let sensor = body.mechanism.docking.load_sensors.get(reading.sensor)?;
    Some(msg::SensorLoad {
        body: body.name.clone(),
        name: sensor.name.clone(),
        least: wrench(min.into()),
        most: wrench(max.into()),
    })
}
