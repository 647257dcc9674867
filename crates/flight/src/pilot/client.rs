//! How a behaviour gives the pilot goals, and hears what became of them.

use super::{Pilot, PilotPhase};
use crate::outcome::PREEMPTED_BY_NEWER_GOAL;
use crate::{FlightContext, GoalOutcome, MotionGoal};
use serde::{Deserialize, Serialize};

/// A behaviour's connection to the pilot, for as long as the behaviour works on one goal.
///
/// The goals that it sends bear the id of the behaviour's own goal. Their outcomes are collected
/// here, and go no further.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PilotClient {
    /// The id of the behaviour's goal.
    pub goal_id: String,
    outcome: Option<GoalOutcome>,
}

impl PilotClient {
    /// Returns a client that has sent nothing yet.
    pub fn new(goal_id: &str) -> Self {
        Self {
            goal_id: goal_id.into(),
            outcome: None,
        }
    }

    /// Gives the pilot `goal`, even if the robot is docked.
    pub fn send(&self, pilot: &mut Pilot, context: &FlightContext, goal: &MotionGoal) {
        pilot.accept_even_if_docked(context, goal);
        // It is no news that this pre-empts the client's own previous goal.
        let is_news =
            |outcome: &GoalOutcome| outcome.goal_id != self.goal_id || !outcome.is_preempted();
        pilot.outcomes.retain(is_news);
    }

    /// Takes the outcomes of the client's goals out of `outcomes`, and keeps the last.
    pub fn collect(&mut self, outcomes: &mut Vec<GoalOutcome>) {
        for outcome in outcomes.extract_if(.., |outcome| outcome.goal_id == self.goal_id) {
            self.outcome = Some(outcome);
        }
    }

    /// Returns the outcome of the client's goal, if that has ended since the last call. If
    /// another goal or a guest has the pilot, the outcome is that the client was pre-empted.
    pub fn poll(&mut self, pilot: &mut Pilot) -> Option<GoalOutcome> {
        self.collect(&mut pilot.outcomes);
        let outcome = self.outcome.take();
        let has_other_goal = pilot.goal_id().is_some_and(|id| id != self.goal_id);
        let is_taken = has_other_goal || matches!(pilot.phase, PilotPhase::Guided { .. });
        if is_taken && !outcome.as_ref().is_some_and(GoalOutcome::is_preempted) {
            return Some(GoalOutcome::preempted(
                &self.goal_id,
                PREEMPTED_BY_NEWER_GOAL,
            ));
        }
        outcome
    }

    /// Cancels the client's goal if one is under way, and discards its outcome.
    pub fn withdraw(&mut self, pilot: &mut Pilot) {
        pilot.cancel(&self.goal_id);
        self.collect(&mut pilot.outcomes);
    }
}
