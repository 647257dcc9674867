//! Takes a scenario's signals in each tick, and follows its rules.

use crate::measure::measure;
use crate::{Finished, LogicReport, Tick};
use lodestone_model::{CLOCKS, Command, Logic, Rule, Signal, World};

#[derive(Clone)]
pub struct Referee {
    logic: Logic,
    entered_tick: u64,
    /// Since which tick each stop's rule has held, and each exit's of the present state.
    stops_since: Vec<Option<u64>>,
    exits_since: Vec<Option<u64>>,
}

impl Referee {
    pub fn new(logic: &Logic) -> Self {
        Self {
            logic: logic.clone(),
            entered_tick: 0,
            stops_since: vec![None; logic.stops.len()],
            exits_since: Vec::new(),
        }
    }

    /// The scenario has no signals and no rules.
    pub fn is_idle(&self) -> bool {
        let Logic {
            signals,
            stops,
            outcomes,
            states,
        } = &self.logic;
        signals.is_empty() && stops.is_empty() && outcomes.is_empty() && states.is_empty()
    }

    /// Returns the commands of a state that has just been entered.
    pub fn observe(&mut self, world: &World, tick: &mut Tick) -> Vec<Command> {
        let clocks = [
            world.time_s(tick.index),
            world.time_s(tick.index - self.entered_tick),
        ];
        let value = |signals: &[f64], place: usize| {
            clocks
                .get(place)
                .copied()
                .unwrap_or_else(|| signals[place - CLOCKS.len()])
        };
        tick.logic
            .signals
            .resize(self.logic.signals.len(), f64::NAN);
        for (index, signal) in self.logic.signals.iter().enumerate() {
            tick.logic.signals[index] = match signal {
                Signal::Formula(own) => own.value(|place| value(&tick.logic.signals, place)),
                Signal::Measured(own, resolution) => {
                    let last = Some(tick.logic.signals[index]).filter(|own| own.is_finite());
                    let exact = measure(
                        own,
                        Finished {
                            world,
                            tick,
                            answers: &crate::Answers::default(),
                        },
                        last,
                        true,
                    )
                    .unwrap_or(f64::NAN);
                    resolution.map_or(exact, |step| (exact / step).round() * step)
                }
            };
        }
        let (
            now,
            LogicReport {
                signals,
                state,
                stop,
                outcome,
            },
        ) = (tick.index, &mut tick.logic);
        let first_due = |rules: &mut dyn Iterator<Item = &Rule>, since: &mut [Option<u64>]| {
            let due = rules.zip(since).map(|(rule, since)| {
                *since = rule
                    .when
                    .holds(|place| value(signals, place))
                    .then(|| since.unwrap_or(now));
                since.is_some_and(|since| now - since >= world.ticks_in(rule.for_s))
            });
            due.enumerate().fold(None, |first, (index, is_due)| {
                first.or(is_due.then_some(index))
            })
        };
        *stop = first_due(&mut self.logic.stops.iter(), &mut self.stops_since);
        *outcome = self
            .logic
            .outcomes
            .iter()
            .position(|own| own.holds(|place| value(signals, place)));
        let next = match state.map(|own| &self.logic.states[own].exits) {
            Some(exits) => first_due(&mut exits.iter().map(|own| &own.0), &mut self.exits_since)
                .map(|own| exits[own].1),
            None => (!self.logic.states.is_empty()).then_some(0),
        };
        let Some(next) = next else { return Vec::new() };
        (*state, self.entered_tick, self.exits_since) = (
            Some(next),
            now,
            vec![None; self.logic.states[next].exits.len()],
        );
        self.logic.states[next].commands.clone()
    }
}
