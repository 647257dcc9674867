//! What a robot's actions are told of each tick.

use crate::action_server::GoalReport;
use lodestone_flight::{GoalOutcome, TimedSetpoint};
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
    fn outcomes(&self) -> impl Iterator<Item = &GoalOutcome> {
        self.answer.outcomes()
    }

    fn new_setpoints(&self, id: &str) -> &[TimedSetpoint] {
        let decision = &self.answer.pilot;
        if decision.progress.goal_id.as_deref() == Some(id) {
            &decision.new_trajectory
        } else {
            &[]
        }
    }
}
