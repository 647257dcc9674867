//! Cuts a plan into the parts that the pilot, the dock's behaviour and the arm each carry out, one after another.

use crate::{Action, ArmAction, DockAction, Goal, MoveOptions, PlanStep, Response, Situation};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

/// What is left of a plan.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlanRun {
    goal_id: String,
    mode: Option<String>,
    /// As the plan's commands have left them so far.
    options: MoveOptions,
    steps: VecDeque<PlanStep>,
    /// The plan has stopped the propulsion, and has not flown since.
    is_idle: bool,
}

/// The next thing that a plan asks for.
pub enum Part {
    Pilot(Goal),
    Dock(DockAction),
    Arm(ArmAction),
    EstimateBias,
    /// For this many seconds, with the propulsion left as it is.
    Rest(f64),
}

impl PlanRun {
    pub fn new(goal: &Goal, steps: &[PlanStep], now: &Situation) -> Self {
        Self {
            goal_id: goal.id.clone(),
            mode: goal.mode.clone(),
            options: goal.options.unwrap_or(now.vehicle.params.moves),
            steps: steps.iter().cloned().collect(),
            is_idle: false,
        }
    }

    /// `None` once the plan is done. `held_at` is the berth that holds the robot, and `is_at_berth` is also true for one
    /// that lies loose in a berth.
    pub fn next_part(
        &mut self,
        now: &Situation,
        held_at: Option<u8>,
        is_at_berth: bool,
    ) -> Option<Part> {
        loop {
            match self.steps.pop_front()? {
                PlanStep::Set(setting) => setting.apply(&mut self.options),
                PlanStep::Arm(action) => return Some(Part::Arm(action)),
                PlanStep::EstimateBias => return Some(Part::EstimateBias),
                PlanStep::Dock(action) => {
                    self.is_idle = false;
                    return Some(Part::Dock(action));
                }
                PlanStep::Idle => {
                    self.is_idle = true;
                    let mode = now.vehicle.params.stopped_mode().cloned();
                    return Some(Part::Pilot(Goal {
                        mode,
                        ..Goal::new(&self.goal_id, Action::Idle)
                    }));
                }
                PlanStep::Wait(seconds) if self.is_idle || held_at.is_some() => {
                    return Some(Part::Rest(seconds));
                }
                // A docked robot is as near to the station that it undocks at as it can be.
                PlanStep::Station(_) if is_at_berth => {}
                first @ (PlanStep::Station(_) | PlanStep::Segment(_) | PlanStep::Wait(_)) => {
                    return Some(Part::Pilot(self.flight(first, held_at)));
                }
            }
        }
    }

    /// A goal for `first`, and for the steps of flight that follow it.
    fn flight(&mut self, first: PlanStep, held_at: Option<u8>) -> Goal {
        if let Some(berth) = held_at {
            let reason = format!("the plan flies on while the robot is docked in berth {berth}");
            return Goal::new(
                &self.goal_id,
                Action::Invalid {
                    response: Response::ControlFailed,
                    reason,
                },
            );
        }
        let count = self
            .steps
            .iter()
            .take_while(|step| step.is_flight())
            .count();
        let steps = [first]
            .into_iter()
            .chain(self.steps.drain(..count))
            .collect();
        let options = Some(self.options);
        // A late start delays the plan once, and not each of its parts.
        self.options.wait_s = 0.0;
        self.is_idle = false;
        Goal {
            id: self.goal_id.clone(),
            mode: self.mode.clone(),
            action: Action::Exec(steps),
            options,
        }
    }
}
