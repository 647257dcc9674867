//! Which participant has which topics.

use super::convert::stamp;
use super::{Out, Sink, contact, emff, formation, mobility};
use lodestone_model::World;
use lodestone_sim::{Answer, Tick};

/// The topics of whichever participant gave `answer`.
pub fn write_answer(sink: &mut impl Sink, world: &World, tick: &Tick, answer: &Answer) {
    let (mut out, now) = (Out::new(sink, world), stamp(world, tick.index));
    match answer {
        Answer::Emff(answer) => emff::write(&mut out, tick, answer, &now),
        Answer::Formation(answer) => formation::write(&mut out, answer, &now),
        Answer::Contact(_) => contact::write(&mut out, tick, &now),
        Answer::Mobility(answer) => mobility::write(&mut out, tick, answer, &now),
    }
}
