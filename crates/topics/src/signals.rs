//! The topic of a scenario's signals.

use super::convert::header;
use super::{Out, Sink, WORLD_FRAME};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::lodestone_msgs::Signals;
use lodestone_sim::Tick;

pub(super) fn write(out: &mut Out<impl Sink>, tick: &Tick, now: &Time) {
    let names = &out.world.logic_names;
    if !tick.logic.signals.is_empty() || tick.logic.state.is_some() {
        out.one(("/signals", None), || Signals {
            header: header(now, WORLD_FRAME),
            name: names.signals.clone(),
            value: tick.logic.signals.clone(),
            state: tick
                .logic
                .state
                .map(|own| names.states[own].clone())
                .unwrap_or_default(),
        });
    }
}
