//! Which participant has which topics, and those of `contact`.

use super::convert::{header, point, stamp, stamped_wrench, vector};
use super::{
    CONTACT_POINTS_TOPIC, CONTACT_WRENCH_TOPIC, CONTACTS_TOPIC, Out, Sink, WORLD_FRAME, emff, formation, markers,
    mobility,
};
use crate::{Answer, Tick};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::lodestone_msgs as msg;
use lodestone_model::World;
use lodestone_physics::step::{Touch, TouchPoint};

/// The topics of whichever participant gave `answer`.
pub fn write_answer(sink: &mut impl Sink, world: &World, tick: &Tick, answer: &Answer) {
    let (mut out, now) = (Out::new(sink, world), stamp(world, tick.index));
    match answer {
        Answer::Emff(answer) => emff::write(&mut out, tick, answer, &now),
        Answer::Formation(answer) => formation::write(&mut out, answer, &now),
        Answer::Contact(_) => contact(&mut out, tick, &now),
        Answer::Mobility(answer) => mobility::write(&mut out, tick, answer, &now),
    }
}

fn contact(out: &mut Out<impl Sink>, tick: &Tick, now: &Time) {
    let bodies = &out.world.bodies;
    let contact = |touch: &Touch| msg::Contact {
        bodies: touch.bodies.map(|body| bodies[body].name.clone()),
        peak_force_n: touch.peak_force_n,
        max_penetration_m: touch.max_penetration_m,
        time_in_contact_s: touch.time_in_contact_s,
    };
    out.one((CONTACTS_TOPIC, None), || msg::Contacts {
        header: header(now, WORLD_FRAME),
        contacts: tick.contacts.touches.iter().map(contact).collect(),
    });
    let contact_point = |touch: &TouchPoint| msg::ContactPoint {
        bodies: touch.bodies.map(|body| bodies[body].name.clone()),
        position: point(touch.position),
        force: vector(touch.force),
    };
    let points = &tick.contacts.points;
    out.each((CONTACT_POINTS_TOPIC, None), false, || {
        (!points.is_empty()).then(|| msg::ContactPoints {
            header: header(now, WORLD_FRAME),
            points: points.iter().map(contact_point).collect(),
        })
    });
    out.each(("/markers/contacts", None), false, || (!points.is_empty()).then(|| markers::contacts(tick, now)));
    for (index, _) in out.world.present() {
        out.one((CONTACT_WRENCH_TOPIC, Some(index)), || stamped_wrench(now, tick.contacts.mean_load(index)));
    }
}
