//! The topics of `emff` and `contact`.

use super::convert::{header, point, stamp, stamped_wrench, vector};
use super::{
    COIL_CURRENT_TOPIC, COIL_WRENCH_TOPIC, CONTACT_POINTS_TOPIC, CONTACT_WRENCH_TOPIC, CONTACTS_TOPIC, Out, Sink,
    WORLD_FRAME, markers, mobility,
};
use crate::{Answer, EmffAnswer, Tick};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::lodestone_msgs as msg;
use lodestone_messages::std_msgs::Float64MultiArray;
use lodestone_model::World;
use lodestone_physics::Wrench;
use lodestone_physics::step::{Touch, TouchPoint};

/// The topics of whichever participant gave `answer`.
pub fn write_answer(sink: &mut impl Sink, world: &World, tick: &Tick, answer: &Answer) {
    let (mut out, now) = (Out::new(sink, world), stamp(world, tick.index));
    match answer {
        Answer::Emff(answer) => emff(&mut out, tick, answer, &now),
        Answer::Contact(_) => contact(&mut out, tick, &now),
        Answer::Mobility(answer) => mobility::write(&mut out, tick, answer, &now),
    }
}

fn emff(out: &mut Out<impl Sink>, tick: &Tick, answer: &EmffAnswer, now: &Time) {
    let world = out.world;
    for (index, currents) in answer.currents_a.iter().enumerate().filter(|(_, currents)| !currents.is_empty()) {
        out.one((COIL_WRENCH_TOPIC, Some(index)), || stamped_wrench(now, coil_load(world, tick, answer, index)));
        out.one((COIL_CURRENT_TOPIC, Some(index)), || Float64MultiArray {
            data: currents.clone(),
            ..Default::default()
        });
    }
}

/// In world axes, about the root link's centre of mass.
pub(super) fn coil_load(world: &World, tick: &Tick, answer: &EmffAnswer, body: usize) -> Wrench {
    let mechanism = &world.bodies[body].mechanism;
    let links = mechanism.link_states(&tick.states[body]);
    let com = |link: usize| links[link].point(mechanism.links[link].mass.com_m).0;
    let own = answer.loads.iter().filter(|load| load.0 == body);
    own.fold(Wrench::default(), |sum, (_, link, load)| sum + load.shifted(com(0) - com(link.0)))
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
