//! One case of a study, from its safe start to its row.

use super::Study;
use super::spec::{BackUpSpec, Statistic};
use crate::subject::settings;
use indexmap::IndexMap;
use lodestone_input::InputError;
use lodestone_model::Scenario;
use lodestone_physics::BodyState;
use lodestone_report::Probes;
use lodestone_scenario::with_settings;
use lodestone_sim::{Demand, Summary};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

/// The outcome of a case that could not be run to its end, or that lost a goal.
pub const FAILED: &str = "failed";
const BACK_UP_CONTACT: &str = "back_up_contact";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    pub case: usize,
    pub outcome: String,
    pub stopped_by: String,
    pub reason: String,
    pub time_s: f64,
    /// One for each of the study's columns.
    pub values: Vec<Option<f64>>,
    /// By `body/sensor`: the greatest force along any of its axes, and the same of torque.
    pub loads: IndexMap<String, [f64; 2]>,
    pub facility: Option<Demand>,
    /// The settings that give its safe start.
    pub start: Vec<String>,
    #[serde(default)]
    pub warnings: Vec<String>,
    /// The modules and data that the controller has read, each with its checksum.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub controller_files: BTreeMap<String, u32>,
}

impl Row {
    fn add_warnings(&mut self, warnings: &[String]) {
        for warning in warnings {
            if !self.warnings.contains(warning) {
                self.warnings.push(warning.clone());
            }
        }
    }

    /// Only such a case has values and loads. Those of one that was cut short would understate them.
    pub fn was_run_through(&self) -> bool {
        !self.stopped_by.is_empty() && self.stopped_by != BACK_UP_CONTACT
    }
}

#[derive(Clone, Copy, Default)]
struct Tally {
    so_far: Option<f64>,
    count: f64,
}

impl Tally {
    fn add(&mut self, statistic: Statistic, value: f64) {
        let before = self.so_far;
        self.count += 1.0;
        self.so_far = Some(match statistic {
            Statistic::Min => before.unwrap_or(value).min(value),
            Statistic::Max => before.unwrap_or(value).max(value),
            Statistic::Peak => before.unwrap_or(0.0).max(value.abs()),
            Statistic::Rms => before.unwrap_or(0.0) + value * value,
            Statistic::Final => value,
        });
    }

    fn result(self, statistic: Statistic) -> Option<f64> {
        self.so_far
            .map(|own| {
                if statistic == Statistic::Rms {
                    (own / self.count).sqrt()
                } else {
                    own
                }
            })
            .filter(|own| own.is_finite())
    }
}

/// With time reversed: every velocity is turned round, and nothing acts but what bodies do to each other.
pub fn backward(scenario: &Scenario, spec: &BackUpSpec) -> Result<Scenario, InputError> {
    let bare = [
        "script=[]",
        "expect=[]",
        "states=null",
        "facility=null",
        "stop=null",
    ]
    .map(String::from);
    let own = bare
        .into_iter()
        .chain([format!("stop.until={}", json!(spec.until))])
        .chain(settings(&spec.set));
    let mut scenario = with_settings(&scenario, &Vec::from_iter(own))?;
    scenario
        .world
        .bodies
        .iter_mut()
        .for_each(|body| reverse(&mut body.start.state));
    Ok(scenario)
}

fn reverse(state: &mut BodyState) {
    (state.velocity_world, state.angular_velocity_world) =
        (-state.velocity_world, -state.angular_velocity_world);
    state
        .linkage
        .joints
        .iter_mut()
        .for_each(|joint| joint.velocity = -joint.velocity);
}

impl Study {
    /// `None` if it was stopped.
    pub(super) fn fly(&self, case: usize, stop: &AtomicBool) -> Option<Row> {
        let mut row = Row {
            case,
            values: vec![None; self.spec.columns.len()],
            ..Row::default()
        };
        row.add_warnings(&self.warnings);
        if let Err(reason) = self.fill(&mut row, stop) {
            (row.outcome, row.reason) = (FAILED.into(), reason);
        }
        (!stop.load(Ordering::Relaxed)).then_some(row)
    }

    fn fill(&self, row: &mut Row, stop: &AtomicBool) -> Result<(), String> {
        let mut scenario = self.scenario_of(row.case).map_err(|own| own.to_string())?;
        row.add_warnings(&scenario.warnings);
        if scenario.last_tick.is_none() {
            return Err("it would never end, since it has no duration_s".into());
        } else if let Some(spec) = &self.spec.back_up {
            if !back_up(
                &backward(&scenario, spec).map_err(|own| own.to_string())?,
                row,
            )? {
                return Ok(());
            }
            scenario = with_settings(&scenario, &row.start).map_err(|own| own.to_string())?;
        }
        let columns = || self.spec.columns.values();
        let mut probes = Probes::new(&scenario.world, columns().map(|own| &own.field));
        let (mut tallies, mut has_ended) = (vec![Tally::default(); row.values.len()], false);
        let summary = self
            .subject
            .run(&scenario, &mut row.controller_files, |finished| {
                for ((tally, column), &value) in
                    tallies.iter_mut().zip(columns()).zip(probes.read(finished))
                {
                    if !value.is_nan() {
                        tally.add(column.take, value);
                    }
                }
                has_ended = finished.tick.logic.stop.is_some()
                    || scenario.last_tick == Some(finished.tick.index);
                if stop.load(Ordering::Relaxed) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            })?;
        (row.time_s, row.facility, row.reason) = (
            summary.time_s,
            summary.facility.clone(),
            summary.failures.join("; "),
        );
        row.add_warnings(&summary.warnings);
        if !has_ended {
            return Err(std::mem::take(&mut row.reason));
        }
        row.values = tallies
            .iter()
            .zip(columns())
            .map(|(tally, column)| tally.result(column.take))
            .collect();
        for own in &summary.loads {
            let sizes = own
                .extremes
                .iter()
                .map(|own| [own.force_n.amax(), own.torque_n_m.amax()]);
            let greatest = sizes.fold([0.0_f64; 2], |a, b| [a[0].max(b[0]), a[1].max(b[1])]);
            row.loads
                .insert(format!("{}/{}", own.body, own.sensor), greatest);
        }
        row.stopped_by = summary
            .logic
            .stopped_by
            .clone()
            .unwrap_or("duration".into());
        row.outcome = outcome(&scenario, &summary);
        Ok(())
    }
}

fn outcome(scenario: &Scenario, summary: &Summary) -> String {
    if !summary.lost_goals.is_empty() {
        return FAILED.into();
    }
    summary.logic.outcome.clone().unwrap_or_else(|| {
        match (
            scenario.logic.outcomes.is_empty(),
            summary.failures.is_empty(),
        ) {
            (true, true) => "met".into(),
            (true, false) => "unmet".into(),
            (false, _) => "other".into(),
        }
    })
}

/// Returns whether it came to the safe start. One that touches on the way cannot be tested, and its row is complete.
fn back_up(scenario: &Scenario, row: &mut Row) -> Result<bool, String> {
    let mut states = Vec::new();
    let summary = lodestone::run(scenario, None, |finished| {
        states.clone_from(&finished.tick.states);
        if finished.tick.contacts.touches.is_empty() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    row.add_warnings(&summary.warnings);
    if !summary.contacts.is_empty() {
        (row.outcome, row.stopped_by) = (
            summary.logic.outcome.unwrap_or("other".into()),
            BACK_UP_CONTACT.into(),
        );
        return Ok(false);
    } else if summary.logic.stopped_by.is_none() {
        let cause = summary
            .failures
            .first()
            .cloned()
            .unwrap_or(format!("it has not come there after {} s", summary.time_s));
        return Err(format!("backing up to a safe start: {cause}"));
    }
    let moved = scenario
        .world
        .bodies
        .iter()
        .zip(states)
        .filter(|(body, state)| body.start.state.pose != state.pose);
    for (body, mut state) in moved {
        reverse(&mut state);
        let keys = json!({
            "position_m": state.position(), "orientation": state.pose.rotation, "rpy_deg": [0, 0, 0],
            "velocity_m_s": state.velocity_world, "body_rate_rad_s": state.body_rate(),
        });
        row.start.push(format!("bodies.{}={keys}", body.name));
    }
    Ok(true)
}
