//! The topic of a scenario's signals.

use super::convert::header;
use super::{TopicSink, TopicWriter, WORLD_FRAME};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::lodestone_msgs::Signals;
use lodestone_sim::Tick;

/// Writes the signals' values and the state machine's state, if the scenario has either.
pub(super) fn write(out: &mut TopicWriter<impl TopicSink>, tick: &Tick, now: &Time) {
    let names = &out.world.logic_names;
    if !tick.logic.signals.is_empty() || tick.logic.state.is_some() {
        out.sample("/signals", || Signals {
            header: header(now, WORLD_FRAME),
            name: names.signals.clone(),
            value: tick.logic.signals.clone(),
            state: tick
                .logic
                .state
                .map(|state| names.states[state].clone())
                .unwrap_or_default(),
        });
    }
}
