//! The topics of `contact`. Each tells of the tick that ends at its stamp.

use super::convert::{header, point, stamped_wrench, vector, wrench};
use super::sensors::named_frame_id;
use super::{
    CONTACT_POINTS_TOPIC, CONTACT_WRENCH_TOPIC, CONTACTS_TOPIC, Kind, Out, Sink, Topic,
    TopicSensor, WORLD_FRAME, markers,
};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::geometry_msgs::WrenchStamped;
use lodestone_messages::{Message, lodestone_msgs as msg};
use lodestone_model::World;
use lodestone_physics::BodyId;
use lodestone_physics::step::{ContactEvent, ContactReport, GaugeReading, Hold, Touch, TouchPoint};
use lodestone_sim::Tick;

pub(super) fn write(out: &mut Out<impl Sink>, tick: &Tick, now: &Time) {
    let (world, report) = (out.world, &tick.contacts);
    let contact = |touch: &Touch| msg::Contact {
        bodies: names(world, touch.bodies),
        peak_force_n: touch.peak_force_n,
        max_penetration_m: touch.max_penetration_m,
        time_in_contact_s: touch.time_in_contact_s,
    };
    out.one((CONTACTS_TOPIC, None), || msg::Contacts {
        header: header(now, WORLD_FRAME),
        contacts: report.touches.iter().map(contact).collect(),
    });
    let is_touching = !report.points.is_empty();
    out.each((CONTACT_POINTS_TOPIC, None), Kind::Samples, || {
        is_touching.then(|| points(world, now, &report.points))
    });
    out.each(("/markers/contacts", None), Kind::Samples, || {
        is_touching.then(|| markers::contacts(tick, now))
    });
    out.each(("/contact_events", None), Kind::Events, || {
        report.events.iter().map(|own| event(world, tick, own))
    });
    out.each(("/contact_loads", None), Kind::Samples, || {
        loads(world, report, now)
    });
    if world.settings.contact.record_substeps {
        out.each(("/contact_substeps", None), Kind::Samples, || {
            let instants = report.substeps.chunk_by(|a, b| a.after_s == b.after_s);
            instants.map(|all| {
                points(
                    world,
                    &within(world, tick, all[0].after_s),
                    all.iter().map(|sample| &sample.point),
                )
            })
        });
    }
    for (index, body) in world.present() {
        out.one((CONTACT_WRENCH_TOPIC, Some(index)), || {
            stamped_wrench(now, report.mean_load(index))
        });
        for (gauge, sensor) in body.mechanism.fittings.gauges.iter().enumerate() {
            let topic = Topic {
                name: "contact/sensors/",
                body: Some(index),
                sensor: Some(TopicSensor {
                    index: gauge,
                    name: &sensor.name,
                }),
                schema: WrenchStamped::SCHEMA,
                kind: Kind::Samples,
            };
            let reading = || {
                report
                    .gauges
                    .iter()
                    .find(|own| (own.body, own.gauge) == (index, gauge))
            };
            let message = |own: &GaugeReading| WrenchStamped {
                header: header(now, named_frame_id(body, &sensor.name)),
                wrench: wrench(own.last.load.into()),
            };
            out.send(topic, || reading().map(message));
        }
    }
}

fn names(world: &World, bodies: [BodyId; 2]) -> [String; 2] {
    bodies.map(|body| world.bodies[body].name.clone())
}

/// Empty once its body is deleted.
fn latch_name(world: &World, body: BodyId, latch: Option<usize>) -> String {
    latch
        .and_then(|own| world.bodies[body].mechanism.fittings.latches.get(own))
        .map(|own| own.name.clone())
        .unwrap_or_default()
}

fn within(world: &World, tick: &Tick, after_s: f64) -> Time {
    let time_ns = tick.index.saturating_sub(1) * world.tick_ns + (after_s * 1e9).round() as u64;
    Time {
        sec: (time_ns / 1_000_000_000) as i32,
        nanosec: (time_ns % 1_000_000_000) as u32,
    }
}

fn points<'a>(
    world: &World,
    stamp: &Time,
    all: impl IntoIterator<Item = &'a TouchPoint>,
) -> msg::ContactPoints {
    let message = |own: &TouchPoint| msg::ContactPoint {
        bodies: names(world, own.bodies),
        position: point(own.position),
        force: vector(own.force),
        normal: vector(own.normal),
        depth_m: own.depth_m,
    };
    msg::ContactPoints {
        header: header(stamp, WORLD_FRAME),
        points: all.into_iter().map(message).collect(),
    }
}

fn event(world: &World, tick: &Tick, own: &ContactEvent) -> msg::ContactEvent {
    msg::ContactEvent {
        header: header(&within(world, tick, own.after_s), WORLD_FRAME),
        kind: own.kind as u8,
        bodies: names(world, own.bodies),
        latch: latch_name(world, own.bodies[0], own.latch),
        speed_m_s: own.speed_m_s,
    }
}

fn loads(world: &World, report: &ContactReport, now: &Time) -> Option<msg::ContactLoads> {
    let pair = |own: &Touch| msg::PairLoad {
        bodies: names(world, own.bodies),
        peak_force_n: own.peak_force_n,
        impulse: vector(own.impulse_n_s),
    };
    let hold = |own: &Hold| msg::LatchHold {
        bodies: names(world, [own.latch.body, own.held]),
        latch: latch_name(world, own.latch.body, Some(own.latch.latch)),
    };
    let sensor = |own: &GaugeReading| {
        let [least, most] = [own.extremes.least, own.extremes.most]
            .map(|all| std::array::from_fn(|part| all[part].load[part]));
        let (body, is_loaded) = (
            &world.bodies[own.body],
            least != [0.0; 6] || most != [0.0; 6],
        );
        let name = &body
            .mechanism
            .fittings
            .gauges
            .get(own.gauge)
            .filter(|_| is_loaded)?
            .name;
        Some(msg::SensorLoad {
            body: body.name.clone(),
            name: name.clone(),
            least: wrench(least.into()),
            most: wrench(most.into()),
        })
    };
    let sensors = Vec::from_iter(report.gauges.iter().filter_map(sensor));
    (!report.touches.is_empty() || !report.holds.is_empty() || !sensors.is_empty()).then(|| {
        msg::ContactLoads {
            header: header(now, WORLD_FRAME),
            pairs: report.touches.iter().map(pair).collect(),
            holds: report.holds.iter().map(hold).collect(),
            sensors,
        }
    })
}
