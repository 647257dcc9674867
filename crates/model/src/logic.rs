//! A scenario's signals, and the rules on them that stop it, name its outcome and drive its states.

use crate::{Command, Measured};
use lodestone_input::Formula;

/// What every formula may use besides signals: the time, and how long the present state has lasted.
pub const CLOCKS: [&str; 2] = ["time_s", "state_s"];

/// Each list goes with that of [`crate::LogicNames`].
#[derive(Clone, Debug, Default)]
pub struct Logic {
    pub signals: Vec<Signal>,
    pub stops: Vec<Rule>,
    pub outcomes: Vec<Formula>,
    /// The run begins in the first.
    pub states: Vec<State>,
}

#[derive(Clone, Debug)]
pub enum Signal {
    /// With the step to which it is rounded, as by an encoder.
    Measured(Box<Measured>, Option<f64>),
    /// Of the signals before it.
    Formula(Formula),
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub when: Formula,
    /// For how long it must hold without a break.
    pub for_s: f64,
}

#[derive(Clone, Debug)]
pub struct State {
    /// Given on entering it.
    pub commands: Vec<Command>,
    /// Each with the state that it leads to. The first that holds is taken.
    pub exits: Vec<(Rule, usize)>,
}
