//! What `dynamics` tells the participants.

use crate::Timing;
use lodestone_flight::{Echo, Fix, ImuSample, Intent};
use lodestone_model::Command;
use lodestone_physics::multibody::JointState;
use lodestone_physics::step::ContactReport;
use lodestone_physics::{BodyId, BodyState, LinkState, Vec3, Wrench};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tick {
    pub index: u64,
    /// Of the world that goes with this tick.
    pub revision: u32,
    /// The world is new, or differs from the last tick's.
    pub revised: bool,
    /// One per body.
    pub states: Vec<BodyState>,
    /// Participants act on nothing else.
    pub orders: Vec<Order>,
    /// From the step that led here.
    pub contacts: ContactReport,
    /// For the bodies of which a joint's peak is expected: the body, an axis, and the greatest position and velocity
    /// that the axis had in that step.
    pub joint_peaks: Vec<(BodyId, usize, JointState)>,
    /// One per robot and per other body with an IMU, in the order of the bodies.
    pub readings: Vec<Readings>,
    /// What the robots that are going somewhere told in the tick before, each with its body.
    pub intents: Vec<(BodyId, Intent)>,
    /// `None` unless the clock is real time.
    pub timing: Option<Timing>,
    pub logic: LogicReport,
    pub facility: Option<FacilityReport>,
    /// From the step that led here, and from this tick's commands. Add to them with [`Tick::warn`].
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Order {
    pub command: Command,
    /// From the scenario, and not from a live graph.
    pub scripted: bool,
    /// From a participant's last answer. It is not recorded, since a rerun gives it again.
    pub is_relayed: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Readings {
    pub body: BodyId,
    /// Both are in the IMU's axes. The flight software is not told the bias.
    pub imu: ImuSample,
    pub bias: ImuSample,
    /// One that arrives in this tick.
    pub fix: Option<Fix>,
    /// Where the range sensor looks, in world axes, and the first thing there.
    pub beam: Option<Vec3>,
    pub echo: Option<Echo>,
    /// What the robot told others in the tick before, if it flies on its filter.
    pub estimate: Option<LinkState>,
}

/// Its indices are those of the world's `logic_names`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LogicReport {
    /// NaN where there is nothing to measure.
    pub signals: Vec<f64>,
    pub state: Option<usize>,
    pub stop: Option<usize>,
    /// If the run ended now.
    pub outcome: Option<usize>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FacilityReport {
    pub commanded_m: [f64; 6],
    pub lengths_m: [f64; 6],
    pub rates_m_s: [f64; 6],
    /// On the body that hangs on the sensor, in its axes and about its origin.
    pub measured: Wrench,
    pub demand: Demand,
}

/// The most that has been asked of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Demand {
    pub stroke_m: f64,
    pub rate_m_s: f64,
    pub force_n: f64,
    pub torque_n_m: f64,
    /// The first of those to pass its limit.
    pub beyond: Option<String>,
}

impl Tick {
    /// Logs a warning of the plant's, and keeps it for the run's results.
    pub(crate) fn warn(&mut self, warning: String) {
        tracing::warn!("{warning}");
        self.warnings.push(warning);
    }

    /// Of a body's root link: what its filter made of the tick before, or else the truth.
    pub fn estimate(&self, body: BodyId) -> LinkState {
        self.readings_of(body)
            .and_then(|own| own.estimate)
            .unwrap_or_else(|| self.states[body].root())
    }

    pub fn readings_of(&self, body: BodyId) -> Option<&Readings> {
        self.readings.iter().find(|own| own.body == body)
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.orders.iter().map(|order| &order.command)
    }
}
