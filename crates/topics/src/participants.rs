//! Routes each participant's answer to the module that writes its topics.

use super::convert::stamp;
use super::{TopicSink, TopicWriter, contact, emff, formation, mobility};
use lodestone_model::World;
use lodestone_sim::{Answer, FinishedTick, Tick};

/// Writes the topics of the participant that gave `answer`, as its node does.
pub fn write_answer(sink: &mut impl TopicSink, world: &World, tick: &Tick, answer: &Answer) {
    let mut out = TopicWriter::new(sink, world);
    let now = stamp(world, tick.index);
    match answer {
        Answer::Emff(answer) => emff::write(&mut out, tick, answer, &now),
        Answer::Contact(_) => contact::write(&mut out, tick, &now),
        Answer::Mobility(answer) => mobility::write(&mut out, tick, answer, &now),
        Answer::Formation(answer) => formation::write(&mut out, answer, &now),
    }
}

/// Writes the topics of all the participants.
pub fn write_answers(sink: &mut impl TopicSink, finished: FinishedTick) {
    let tick = finished.tick;
    let mut out = TopicWriter::new(sink, finished.world);
    let now = stamp(finished.world, tick.index);
    emff::write(&mut out, tick, &finished.answers.emff, &now);
    contact::write(&mut out, tick, &now);
    for robot in &finished.answers.robots {
        mobility::write(&mut out, tick, robot, &now);
    }
    if finished.world.has_formation() {
        formation::write(&mut out, &finished.answers.formations, &now);
    }
}
