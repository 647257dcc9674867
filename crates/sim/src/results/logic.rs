//! Where a scenario's own rules led.

use crate::LogicReport;
use lodestone_model::LogicNames;
use serde::{Deserialize, Serialize};

/// States that chase each other must not fill the summary. The bag has them all.
const MAX_STATES: usize = 1000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LogicRecord {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped_by: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<StateRecord>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StateRecord {
    pub time_s: f64,
    pub state: String,
}

impl LogicRecord {
    pub fn observe(&mut self, names: &LogicNames, report: &LogicReport, time_s: f64) {
        self.outcome = report.outcome.map(|own| names.outcomes[own].clone());
        self.stopped_by = report.stop.map(|own| names.stops[own].clone());
        let is_new = |state: &&String| {
            self.states.len() < MAX_STATES
                && self.states.last().is_none_or(|own| own.state != **state)
        };
        let entered = report.state.map(|own| &names.states[own]).filter(is_new);
        self.states.extend(entered.map(|state| StateRecord {
            time_s,
            state: state.clone(),
        }));
    }
}
