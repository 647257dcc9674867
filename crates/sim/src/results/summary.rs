//! `summary.json`, and the same in words. In lockstep it holds no wall time, so equal runs give equal files.

use super::loads::{ContactRecord, LatchRecord, LoadRecord};
use super::logic::LogicRecord;
use super::lost_goals::LostGoal;
use crate::{Demand, Timing};
use lodestone_input::FORMAT_VERSION;
use lodestone_model::{Body, Scenario};
use lodestone_physics::magnetics::circuit::Energies;
use lodestone_physics::multibody::JointState;
use lodestone_physics::{BodyState, Vec3};
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display, Formatter};
use std::path::Path;

pub const SUMMARY_FILE: &str = "summary.json";

/// Lists longer than this are cut short in words. The file has them whole.
const SHOWN_ITEMS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Done,
    Stopped,
    Failed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub version: u32,
    pub scenario: String,
    pub status: Status,
    pub failures: Vec<String>,
    /// Each is as it was printed, and is listed once.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// The one at time 0 included.
    pub ticks: u64,
    pub time_s: f64,
    #[serde(flatten)]
    pub logic: LogicRecord,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub facility: Option<Demand>,
    pub bodies: Vec<BodyRecord>,
    pub goals: Vec<GoalRecord>,
    /// They fail the run. A goal that is marked `may_fail` is not listed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lost_goals: Vec<LostGoal>,
    pub contacts: Vec<ContactRecord>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub latches: Vec<LatchRecord>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub loads: Vec<LoadRecord>,
    pub expectations: Vec<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub realtime: Option<Timing>,
    /// The id of a formation's goal that has not ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formation_under_way: Option<String>,
}

/// As it was at the last tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BodyRecord {
    pub name: String,
    pub position_m: Vec3,
    pub orientation: [f64; 4],
    pub velocity_m_s: Vec3,
    pub body_rate_rad_s: Vec3,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub joints: Vec<JointRecord>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wheel_momentum_n_m_s: Vec<f64>,
    /// These two are there with circuits on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub energy: Option<Energies>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub battery_charge_j: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal_under_way: Option<String>,
    /// The rest is then as it was last.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deleted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JointRecord {
    pub name: String,
    #[serde(flatten)]
    pub state: JointState,
    #[serde(skip)]
    axis: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GoalRecord {
    pub body: String,
    pub goal_id: String,
    pub ended_s: f64,
    pub response: i32,
    pub result: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    pub what: String,
    /// `None` if the time or level was never reached.
    pub value: Option<f64>,
    pub wanted: String,
    /// `None` if the run ended too early to tell.
    pub met: Option<bool>,
}

impl BodyRecord {
    pub(super) fn new(body: &Body) -> Self {
        let named = body.mechanism.linkage.named_axes();
        let joints = named.map(|(axis, own)| JointRecord {
            name: own.name.clone(),
            state: JointState::default(),
            axis,
        });
        Self {
            name: body.name.clone(),
            joints: joints.collect(),
            ..Self::default()
        }
    }

    #[inline]
    pub(super) fn update(&mut self, state: &BodyState) {
        (self.position_m, self.orientation) = (state.position(), state.pose.rotation.coords.into());
        (self.velocity_m_s, self.body_rate_rad_s) = (state.velocity_world, state.body_rate());
        if !state.wheels.is_empty() {
            self.wheel_momentum_n_m_s.clear();
            self.wheel_momentum_n_m_s
                .extend(state.wheels.iter().map(|wheel| wheel.momentum_n_m_s));
        }
        self.joints
            .iter_mut()
            .for_each(|joint| joint.state = state.linkage.joints[joint.axis]);
    }
}

impl Verdict {
    pub(crate) fn shown_value(&self) -> String {
        self.value
            .map_or("never reached".into(), |value| format!("{value:.6}"))
    }
}

impl Status {
    pub fn word(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Stopped => "stopped",
            Self::Failed => "failed",
        }
    }
}

impl Summary {
    pub(super) fn new(scenario: &Scenario) -> Self {
        Self {
            version: FORMAT_VERSION,
            scenario: scenario.name.clone(),
            status: Status::Stopped,
            failures: Vec::new(),
            warnings: scenario.warnings.clone(),
            ticks: 0,
            time_s: 0.0,
            logic: LogicRecord::default(),
            facility: None,
            bodies: Vec::new(),
            goals: Vec::new(),
            lost_goals: Vec::new(),
            contacts: Vec::new(),
            latches: Vec::new(),
            loads: Vec::new(),
            expectations: Vec::new(),
            realtime: None,
            formation_under_way: None,
        }
    }

    /// Adds a warning that has been logged already.
    pub fn add_warning(&mut self, warning: &str) {
        if !self.warnings.iter().any(|known| known == warning) {
            self.warnings.push(warning.into());
        }
    }

    pub fn to_json(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }

    pub fn write(&self, out: &Path) -> Result<(), String> {
        let path = out.join(SUMMARY_FILE);
        std::fs::write(&path, self.to_json())
            .map_err(|cause| format!("{}: {cause}", path.display()))
    }
}

impl Display for Summary {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let status = self.status.word();
        writeln!(
            out,
            "{}: {status} after {} s ({} ticks)",
            self.scenario, self.time_s, self.ticks
        )?;
        list(out, &self.bodies, |body| {
            let [x, y, z] = body.position_m.into();
            let goal = body
                .goal_under_way
                .as_ref()
                .map(|id| format!(", goal {id} still under way"))
                .unwrap_or_default();
            let goal = if body.deleted {
                ", and then deleted".into()
            } else {
                goal
            };
            format!(
                "body     {} at {x:.4} {y:.4} {z:.4} m, moving at {:.4} m/s{goal}",
                body.name,
                body.velocity_m_s.norm()
            )
        })?;
        list(
            out,
            &Vec::from_iter(
                self.bodies
                    .iter()
                    .filter_map(|body| Some((body, body.energy?))),
            ),
            |(body, own)| {
                let battery = body
                    .battery_charge_j
                    .map(|joules| format!("; {joules:.1} J in its battery"))
                    .unwrap_or_default();
                let Energies {
                    supplied_j,
                    heat_j,
                    delivered_j,
                    ..
                } = own;
                format!(
                    "energy   {} supplied {supplied_j:.1} J, lost {heat_j:.1} J as heat, received {delivered_j:.1} J{battery}",
                    body.name
                )
            },
        )?;
        list(out, self.formation_under_way.as_slice(), |id| {
            format!("goal     formation: {id} still under way")
        })?;
        list(out, &self.goals, |goal| {
            format!(
                "goal     {} at {} s: {}",
                goal.body, goal.ended_s, goal.result
            )
        })?;
        list(out, &self.lost_goals, |goal| {
            format!(
                "lost     {} at {} s: {}",
                goal.body, goal.time_s, goal.cause
            )
        })?;
        list(out, &self.contacts, |contact| {
            let ([a, b], depth_mm) = (&contact.bodies, contact.max_penetration_m * 1e3);
            let (force_n, time_s) = (contact.peak_force_n, contact.time_in_contact_s);
            format!(
                "contact  {a} and {b}: peak {force_n:.3} N, {depth_mm:.4} mm deep, for {time_s:.4} s"
            )
        })?;
        list(out, &self.latches, |own| {
            format!("latch    at {:.4} s: {}", own.time_s, own.in_words())
        })?;
        list(out, &self.loads, |own| {
            let worst = own.worst().zip(["N", "N·m"]).map(|((own, value), unit)| {
                format!("{} {value:.4} {unit} at {:.4} s", own.of, own.time_s)
            });
            format!(
                "load     {}/{}: {}",
                own.body,
                own.sensor,
                Vec::from_iter(worst).join(", ")
            )
        })?;
        list(out, &self.logic.states, |own| {
            format!("state    at {} s: {}", own.time_s, own.state)
        })?;
        list(out, self.logic.stopped_by.as_slice(), |rule| {
            format!("stop     {rule}")
        })?;
        list(out, self.logic.outcome.as_slice(), |outcome| {
            format!("outcome  {outcome}")
        })?;
        list(
            out,
            self.facility.as_slice(),
            |Demand {
                 stroke_m,
                 rate_m_s,
                 force_n,
                 torque_n_m,
                 beyond,
             }| {
                let verdict = beyond.as_ref().map_or("within its limits".into(), |what| {
                    format!("beyond its {what}")
                });
                format!(
                    "facility {stroke_m:.4} m of stroke, {rate_m_s:.4} m/s, {force_n:.1} N, {torque_n_m:.1} N·m: {verdict}"
                )
            },
        )?;
        list(out, self.realtime.as_slice(), |timing| {
            let [median, rare, worst] = [
                timing.step_median_s,
                timing.step_99_9_s,
                timing.step_worst_s,
            ]
            .map(|seconds| seconds * 1e6);
            let Timing {
                overruns,
                late_answers,
                ..
            } = timing;
            format!(
                "clock    step {median:.1} µs median, {rare:.1} at 99.9%, {worst:.1} worst; {overruns} overruns, {late_answers} late answers"
            )
        })?;
        self.expectations.iter().try_for_each(|verdict| {
            let word = verdict
                .met
                .map_or("open", |met| if met { "met" } else { "NOT MET" });
            writeln!(
                out,
                "  {word:<8} {}: {} (expected {})",
                verdict.what,
                verdict.shown_value(),
                verdict.wanted
            )
        })
    }
}

fn list<T>(out: &mut Formatter, items: &[T], line: impl Fn(&T) -> String) -> fmt::Result {
    items
        .iter()
        .take(SHOWN_ITEMS)
        .try_for_each(|item| writeln!(out, "  {}", line(item)))?;
    match items.len().saturating_sub(SHOWN_ITEMS) {
        0 => Ok(()),
        more => writeln!(out, "           and {more} more"),
    }
}
