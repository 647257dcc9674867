//! Runs NASA's plans that do more than fly: they also dock, perch, move the arm, or change settings.
//!
//! The executor cuts a plan into parts. It gives each part to the pilot, a behaviour, the
//! arm or the navigation filter, and waits for it to end before it starts the next.

use crate::behaviour::Requester;
use crate::dock::DockSequence;
use crate::outcome::MOTION_COMPLETED;
use crate::perch::{PerchSequence, holds_bar};
use crate::pilot::{MotionRefusal, PilotClient};
use crate::software::Behaviours;
use crate::{
    ArmGoal, ArmReport, DockAction, FlightContext, GoalOutcome, MotionAction, MotionGoal,
    MotionResponse, MoveOptions, Pilot, PilotOutput, PlanStep,
};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

/// The behaviour that runs plans. A plan is a motion goal, so its outcome is among the pilot's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PlanExecutor {
    plan: Option<RunningPlan>,
    /// What the plan asks of the arm and of the filter. Serve these before the arm's step.
    pub requests: Vec<SubsystemRequest>,
}

/// What a plan or a behaviour asks of the arm or of the navigation filter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum SubsystemRequest {
    /// Start on this goal for the arm.
    Arm(ArmGoal),
    /// Drop the arm's goal of this id, since whoever sent it has ended.
    WithdrawArmGoal(String),
    /// Find the IMU's biases afresh.
    EstimateBias,
}

/// What is left of a plan.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct RunningPlan {
    /// It collects the outcomes of the plan's goals for the arm too.
    client: PilotClient,
    mode: Option<String>,
    /// The options, as the plan's settings have left them so far.
    options: MoveOptions,
    steps: VecDeque<PlanStep>,
    /// Whether the plan has stopped the propulsion, and has not flown since.
    is_idle: bool,
    awaited: Awaited,
}

/// What must end before a plan goes on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Awaited {
    Nothing,
    Pilot,
    Dock,
    Perch,
    Arm,
    /// A rest with the propulsion left as it is, which is over at this time.
    Time(f64),
}

impl PlanExecutor {
    /// Starts the plan `steps` of `goal`. No other plan or docking may be under way.
    pub fn start(&mut self, context: &FlightContext, goal: &MotionGoal, steps: &[PlanStep]) {
        self.plan = Some(RunningPlan {
            client: PilotClient::new(&goal.id),
            mode: goal.mode.clone(),
            options: goal.options.unwrap_or(context.vehicle.params.moves),
            steps: steps.iter().cloned().collect(),
            is_idle: false,
            awaited: Awaited::Nothing,
        });
    }

    /// Returns the id of the plan that is under way.
    pub fn goal_id(&self) -> Option<&str> {
        Some(&self.plan.as_ref()?.client.goal_id)
    }

    /// Goes on to the plan's next part if the present one has ended. Call it after the
    /// behaviours' steps, and before the pilot's.
    pub fn step(
        &mut self,
        context: &FlightContext,
        pilot: &mut Pilot,
        behaviours: &mut Behaviours,
    ) {
        let Some(plan) = &mut self.plan else { return };
        let outcome = match plan.awaited {
            Awaited::Dock => behaviours.dock.take_plan_outcome(),
            Awaited::Perch => behaviours.perch.take_plan_outcome(),
            _ => plan.client.poll(pilot),
        };
        let plan_outcome = match (plan.awaited, outcome) {
            // When a client takes the arm over, the plan too ends as pre-empted.
            (_, Some(outcome)) if outcome.is_preempted() => Some(outcome),
            (Awaited::Pilot | Awaited::Dock | Awaited::Perch | Awaited::Arm, None) => None,
            (Awaited::Pilot, Some(outcome)) if !outcome.is_success() => Some(outcome),
            (Awaited::Dock, Some(outcome)) if !outcome.is_success() => {
                Some(failure_of("dock", outcome))
            }
            (Awaited::Perch, Some(outcome)) if !outcome.is_success() => {
                Some(failure_of("perch", outcome))
            }
            (Awaited::Arm, Some(outcome)) if !outcome.is_success() => {
                Some(failure_of("arm", outcome))
            }
            (Awaited::Time(end_s), _) if context.time_s + 1e-9 < end_s => None,
            _ => plan.start_next_part(context, pilot, behaviours, &mut self.requests),
        };
        if let Some(outcome) = plan_outcome {
            self.end(pilot, behaviours, outcome);
        }
    }

    /// Takes the outcomes of the plan's goals out of the pilot's `output`, and reports the plan as
    /// the goal that is under way.
    pub fn observe_pilot(&mut self, output: &mut PilotOutput) {
        if let Some(plan) = &mut self.plan {
            plan.client.collect(&mut output.outcomes);
            output.progress.goal_id = Some(plan.client.goal_id.clone());
        }
    }

    /// Takes the outcome of the plan's goal out of the arm's `report`.
    pub fn observe_arm(&mut self, report: &mut ArmReport) {
        if let Some(plan) = &mut self.plan
            && plan.awaited == Awaited::Arm
        {
            plan.client.collect(&mut report.outcomes);
        }
    }

    /// Ends the plan with `outcome`, and withdraws whatever it has asked others to do.
    pub fn end(&mut self, pilot: &mut Pilot, behaviours: &mut Behaviours, outcome: GoalOutcome) {
        let Some(mut plan) = self.plan.take() else {
            return;
        };
        let id = outcome.goal_id.clone();
        match plan.awaited {
            Awaited::Arm => self.requests.push(SubsystemRequest::WithdrawArmGoal(id)),
            Awaited::Dock => behaviours.dock.withdraw(pilot),
            Awaited::Perch => behaviours.perch.withdraw(pilot),
            Awaited::Nothing | Awaited::Pilot | Awaited::Time(_) => {}
        }
        plan.client.withdraw(pilot);
        pilot.report(outcome);
    }
}

impl RunningPlan {
    /// Starts the plan's next part. Returns the plan's outcome if it has ended instead.
    fn start_next_part(
        &mut self,
        context: &FlightContext,
        pilot: &mut Pilot,
        behaviours: &mut Behaviours,
        requests: &mut Vec<SubsystemRequest>,
    ) -> Option<GoalOutcome> {
        let id = self.client.goal_id.clone();
        // This is also true for a robot that lies loose in a berth.
        let is_at_berth =
            context.docked_in.is_some() || DockSequence::new(context, &DockAction::Undock).is_ok();
        let is_perched = holds_bar(context);
        self.awaited = Awaited::Nothing;
        while let Some(step) = self.steps.pop_front() {
            match step {
                PlanStep::Set(setting) => {
                    setting.apply(&mut self.options);
                    continue;
                }
                // A docked or perched robot is as near to the station that it leaves at as it can be.
                PlanStep::Station(_) if is_at_berth || is_perched => continue,
                PlanStep::EstimateBias => requests.push(SubsystemRequest::EstimateBias),
                PlanStep::Arm(action) => {
                    requests.push(SubsystemRequest::Arm(ArmGoal { id, action }));
                    self.awaited = Awaited::Arm;
                }
                PlanStep::Dock(action) => {
                    self.is_idle = false;
                    match DockSequence::new(context, &action) {
                        Ok(sequence) => {
                            behaviours.dock.start(&id, sequence, Requester::Plan);
                            self.awaited = Awaited::Dock;
                        }
                        Err(ending) if ending.outcome(&id).is_success() => {}
                        Err(ending) => return Some(failure_of("dock", ending.outcome(&id))),
                    }
                }
                PlanStep::Perch(action) => {
                    self.is_idle = false;
                    match PerchSequence::new(context, action) {
                        Ok(sequence) => {
                            behaviours.perch.start(&id, sequence, Requester::Plan);
                            self.awaited = Awaited::Perch;
                        }
                        Err(ending) if ending.outcome(&id).is_success() => {}
                        Err(ending) => return Some(failure_of("perch", ending.outcome(&id))),
                    }
                }
                PlanStep::Idle => {
                    let mut goal = MotionGoal::new(&id, MotionAction::Idle);
                    goal.mode = context.vehicle.params.stopped_mode().cloned();
                    self.client.send(pilot, context, &goal);
                    self.is_idle = true;
                    self.awaited = Awaited::Pilot;
                }
                PlanStep::Wait(wait_s)
                    if self.is_idle || is_perched || context.docked_in.is_some() =>
                {
                    self.awaited = Awaited::Time(context.time_s + wait_s);
                }
                PlanStep::Station(_) | PlanStep::Segment(_) | PlanStep::Wait(_) => {
                    self.fly(context, pilot, step);
                    self.awaited = Awaited::Pilot;
                }
            }
            return None;
        }
        let response = MotionResponse::Success as i32;
        Some(GoalOutcome::new(&id, response, MOTION_COMPLETED))
    }

    /// Sends the pilot one goal for the step `first` and the steps of flight that follow it.
    fn fly(&mut self, context: &FlightContext, pilot: &mut Pilot, first: PlanStep) {
        if let Some(berth) = context.docked_in {
            let refusal = MotionRefusal::PlanWhileDocked { berth };
            return pilot.refuse(&self.client.goal_id, refusal);
        }
        if holds_bar(context) {
            return pilot.refuse(&self.client.goal_id, MotionRefusal::Perched);
        }
        let flight_steps = self.steps.iter().take_while(|step| step.is_flight());
        let mut steps = vec![first];
        steps.extend(self.steps.drain(..flight_steps.count()));
        let goal = MotionGoal {
            id: self.client.goal_id.clone(),
            mode: self.mode.clone(),
            action: MotionAction::Exec(steps),
            options: Some(self.options),
        };
        self.client.send(pilot, context, &goal);
        // A late start delays the plan once, and not each of its parts.
        self.options.wait_s = 0.0;
        self.is_idle = false;
    }
}

/// Returns the outcome of a plan whose goal for another `behaviour` has failed. A plan's result
/// codes are those of motion goals, so the behaviour's code goes into the text.
fn failure_of(behaviour: &str, outcome: GoalOutcome) -> GoalOutcome {
    let text = format!("{} ({behaviour} code {})", outcome.text, outcome.response);
    GoalOutcome::new(&outcome.goal_id, MotionResponse::ControlFailed as i32, text)
}
