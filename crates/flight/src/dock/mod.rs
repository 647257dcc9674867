//! The dock behaviour, which docks and undocks a robot by giving its pilot one goal after another.

mod ending;
mod goal;
mod sequence;

pub use goal::{Berth, DockGoal, DockReport, DockResponse, DockState};
pub use sequence::DockSequence;

use crate::pilot::PilotClient;
use crate::{FlightContext, GoalOutcome, LatchName, Pilot, PilotOutput};
use serde::{Deserialize, Serialize};

/// Docks and undocks a robot, as a client of its pilot.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DockBehaviour {
    task: Option<DockTask>,
    last_state: Option<DockState>,
    /// The outcome of a plan's docking or undocking, until the plan executor takes it.
    plan_outcome: Option<GoalOutcome>,
    // These two wait for the next report.
    outcomes: Vec<GoalOutcome>,
    releases: Vec<LatchName>,
}

/// A docking or an undocking that is under way.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct DockTask {
    client: PilotClient,
    sequence: Box<DockSequence>,
    requester: DockRequester,
}

/// Who has asked for a docking or an undocking.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum DockRequester {
    /// A dock goal, whose progress and outcome are reported.
    Goal,
    /// A step of a plan, whose outcome only the plan executor hears.
    Plan,
}

impl DockBehaviour {
    /// Starts `sequence` for the goal or the plan `goal_id`. No other may be under way.
    pub fn start(&mut self, goal_id: &str, sequence: DockSequence, requester: DockRequester) {
        self.task = Some(DockTask {
            client: PilotClient::new(goal_id),
            sequence: sequence.into(),
            requester,
        });
    }

    /// Returns the outcome of a plan's step, once it has ended.
    pub fn take_plan_outcome(&mut self) -> Option<GoalOutcome> {
        self.plan_outcome.take()
    }

    /// Adds `outcome` to those of dock goals that the next report holds.
    pub fn report(&mut self, outcome: GoalOutcome) {
        self.outcomes.push(outcome);
    }

    /// Cancels the goal `goal_id`, if it is under way.
    pub fn cancel(&mut self, pilot: &mut Pilot, goal_id: &str) {
        if let Some(task) = &self.task
            && task.client.goal_id == goal_id
        {
            let outcome = GoalOutcome::new(goal_id, DockResponse::Cancelled as i32, "Cancelled");
            self.end(pilot, outcome);
        }
    }

    /// Ends whatever is under way as pre-empted, with `text`.
    pub fn preempt(&mut self, pilot: &mut Pilot, text: &str) {
        if let Some(task) = &self.task {
            self.end(pilot, GoalOutcome::preempted(&task.client.goal_id, text));
        }
    }

    /// Drops whatever is under way, with no outcome.
    pub fn withdraw(&mut self, pilot: &mut Pilot) {
        if let Some(mut task) = self.task.take() {
            task.client.withdraw(pilot);
        }
    }

    /// Advances the docking or undocking by one tick. Call it before the pilot's step.
    pub fn step(&mut self, context: &FlightContext, pilot: &mut Pilot) {
        let Some(task) = &mut self.task else { return };
        let pilot_outcome = match task.client.poll(pilot) {
            Some(outcome) if outcome.is_preempted() => return self.end(pilot, outcome),
            outcome => outcome,
        };
        let previous_state = task.sequence.state;
        if let Err(ending) = task.sequence.step(context, pilot_outcome) {
            let outcome = ending.outcome(&task.client.goal_id);
            self.end(pilot, outcome);
        } else if task.sequence.state != previous_state {
            if let Some(goal) = task.sequence.pilot_goal(context, &task.client.goal_id) {
                task.client.send(pilot, context, &goal);
            }
            if let Some(latch) = task.sequence.latch_to_release() {
                self.releases.push(latch.clone());
            }
        }
    }

    /// Takes the outcomes of this behaviour's goals out of the pilot's `output`, and reports the
    /// dock goal as the one that is under way.
    pub fn observe_pilot(&mut self, output: &mut PilotOutput) {
        if let Some(task) = &mut self.task {
            task.client.collect(&mut output.outcomes);
            output.progress.goal_id = Some(task.client.goal_id.clone());
        }
    }

    /// Returns this tick's report, and forgets the outcomes and releases that it holds.
    pub fn take_report(&mut self, context: &FlightContext) -> DockReport {
        let task = self.task.as_ref();
        let state = match task {
            Some(task) => task.sequence.state,
            None if context.docked_in.is_some() => DockState::Docked,
            None => DockState::Undocked,
        };
        let dock_goal = task.filter(|task| task.requester == DockRequester::Goal);
        DockReport {
            state,
            previous_state: self.last_state.replace(state),
            goal_id: dock_goal.map(|task| task.client.goal_id.clone()),
            outcomes: std::mem::take(&mut self.outcomes),
            releases: std::mem::take(&mut self.releases),
        }
    }

    fn end(&mut self, pilot: &mut Pilot, outcome: GoalOutcome) {
        match self.task.as_ref().map(|task| task.requester) {
            Some(DockRequester::Plan) => self.plan_outcome = Some(outcome),
            Some(DockRequester::Goal) | None => self.report(outcome),
        }
        self.withdraw(pilot);
    }
}
