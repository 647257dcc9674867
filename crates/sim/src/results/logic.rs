//! Where a scenario's own rules led.

use crate::LogicReport;
use lodestone_model::LogicNames;
use serde::{Deserialize, Serialize};

/// States that chase each other must not fill the summary. The bag has them all.
const MAX_STATES: usize = 1000;

/// Where a scenario's stop rules, outcomes and states led.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LogicRecord {
    /// The name of the first outcome whose condition held at the end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
    /// The name of the rule that ended the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped_by: Option<String>,
    /// The states that the run entered, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<StateRecord>,
}

/// The entry into a state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StateRecord {
    /// When the state was entered.
    pub time_s: f64,
    /// The state's name.
    pub state: String,
}

impl LogicRecord {
    /// Takes in the report of the tick at `time_s`.
    pub fn observe(&mut self, names: &LogicNames, report: &LogicReport, time_s: f64) {
        self.outcome = report.outcome.map(|index| names.outcomes[index].clone());
        self.stopped_by = report.stop.map(|index| names.stops[index].clone());
        if let Some(state) = report.state.map(|index| &names.states[index])
            && self.states.len() < MAX_STATES
            && self.states.last().is_none_or(|last| last.state != *state)
        {
            let state = state.clone();
            self.states.push(StateRecord { time_s, state });
        }
    }
}
