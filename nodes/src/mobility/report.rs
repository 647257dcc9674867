//! What a robot's actions are told of each tick.

use crate::action_server::GoalReport;
use lodestone_flight::{Outcome, Row};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_model::Body;
use lodestone_sim::MobilityAnswer;

/// A robot in one tick.
#[derive(Clone, Copy)]
pub struct RobotTick<'a> {
    /// The robot's body.
    pub body: &'a Body,
    /// The robot's answer to the tick.
    pub answer: &'a MobilityAnswer,
    /// The tick's time.
    pub now: &'a Time,
}

impl GoalReport for RobotTick<'_> {
    fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.answer.outcomes()
    }

    fn new_setpoints(&self, id: &str) -> &[Row] {
        let decision = &self.answer.decision;
        if decision.progress.goal_id.as_deref() == Some(id) {
            &decision.departure
        } else {
            &[]
        }
    }
}
