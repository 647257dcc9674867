//! A scenario's signals, and the rules that stop it, name its outcome and drive its state machine.

use crate::{BodyMeasurement, Command};
use lodestone_input::Formula;

/// The names that every formula may use besides signals: the time, and the time in this state.
pub const CLOCKS: [&str; 2] = ["time_s", "state_s"];

/// A scenario's signals and rules. [`crate::LogicNames`] has their names, in the same order.
#[derive(Clone, Debug, Default)]
pub struct Logic {
    /// The signals, which are computed in order at each tick.
    pub signals: Vec<ScenarioSignal>,
    /// The rules that end the run.
    pub stops: Vec<Rule>,
    /// The condition of each outcome that the run may have.
    pub outcomes: Vec<Formula>,
    /// The states of the scenario's state machine. The run begins in the first.
    pub states: Vec<LogicState>,
}

/// A named number that is computed at each tick.
#[derive(Clone, Debug)]
pub enum ScenarioSignal {
    /// A measurement, and the resolution to which it is rounded, as by an encoder.
    Measured(Box<BodyMeasurement>, Option<f64>),
    /// A formula of the signals before this one.
    Formula(Formula),
}

/// A condition that fires once it has held for long enough.
#[derive(Clone, Debug)]
pub struct Rule {
    /// The condition, as a formula of the signals and [`CLOCKS`].
    pub when: Formula,
    /// How long the condition must hold without a break.
    pub for_s: f64,
}

/// One state of a scenario's state machine.
#[derive(Clone, Debug)]
pub struct LogicState {
    /// The commands that are given on entering the state.
    pub commands: Vec<Command>,
    /// The transitions, each a rule and the index of the next state. The first that fires is taken.
    pub exits: Vec<(Rule, usize)>,
}
