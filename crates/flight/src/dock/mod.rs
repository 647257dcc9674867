//! Docks and undocks a robot by giving its pilot one goal after another, and leads it through plans that do more than fly.

mod goal;
mod plan;
mod sequence;

pub use goal::{Berth, DockGoal, DockReport, DockResponse, DockSite, DockState};

use crate::{
    Action, ArmGoal, ArmReport, Decision, DockAction, Goal, Outcome, Pilot, PlanStep, Response,
    Situation,
};
use plan::{Part, PlanRun};
use sequence::{Sequence, Verdict};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Docker {
    errand: Option<Errand>,
    told: Option<DockState>,
    outcomes: Vec<Outcome>,
    releases: Vec<[String; 2]>,
    requests: Vec<PlanRequest>,
}

/// What a plan asks of the arm or of the filter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum PlanRequest {
    Arm(ArmGoal),
    /// The plan of this id has ended while its goal for the arm was under way.
    WithdrawArmGoal(String),
    EstimateBias,
}

/// The pilot's and the arm's goals for it bear its id, and their outcomes come here and go no further.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Errand {
    id: String,
    plan: Option<PlanRun>,
    awaited: Awaited,
    heard: Option<Outcome>,
}

/// What must end before an errand goes on.
#[derive(Clone, Debug, Serialize, Deserialize)]
enum Awaited {
    Nothing,
    Docking(Box<Sequence>),
    Pilot,
    Arm,
    /// A rest, which is over at this time.
    Time(f64),
}

impl Errand {
    fn listen(&mut self, outcomes: &mut Vec<Outcome>) {
        self.heard = outcomes
            .extract_if(.., |own| own.goal_id == self.id)
            .last()
            .or(self.heard.take());
    }

    fn order(&mut self, pilot: &mut Pilot, now: &Situation, goal: &Goal) {
        pilot.accept(now, goal);
        // What it pre-empts of its own is no news.
        pilot
            .untold_outcomes()
            .retain(|own| own.goal_id != self.id || own.response != Response::Preempted as i32);
    }
}

impl Docker {
    /// A goal that is refused leaves the present one alone. Any other pre-empts it.
    pub fn accept(&mut self, pilot: &mut Pilot, now: &Situation, site: &DockSite, goal: &DockGoal) {
        match Sequence::new(now, site, &goal.action) {
            Ok(sequence) => self.begin(pilot, &goal.id, None, Awaited::Docking(sequence.into())),
            Err((response, text)) => self.outcomes.push(Outcome {
                goal_id: goal.id.clone(),
                response,
                text,
            }),
        }
    }

    /// Every goal for the pilot passes through here.
    pub fn pass_on(&mut self, pilot: &mut Pilot, now: &Situation, site: &DockSite, goal: &Goal) {
        match (&goal.action, site.held_at) {
            (Action::Exec(steps), _) if !steps.iter().all(PlanStep::is_flight) => self.begin(
                pilot,
                &goal.id,
                Some(PlanRun::new(goal, steps, now)),
                Awaited::Nothing,
            ),
            (
                Action::Move(_)
                | Action::MoveFromHere(_)
                | Action::StampedMove { .. }
                | Action::Exec(_),
                Some(berth),
            ) => {
                let reason = format!("it is docked in berth {berth}; undock it first");
                pilot.accept(
                    now,
                    &Goal::new(
                        &goal.id,
                        Action::Invalid {
                            response: Response::ControlFailed,
                            reason,
                        },
                    ),
                )
            }
            _ => pilot.accept(now, goal),
        }
    }

    pub fn cancel(&mut self, pilot: &mut Pilot, goal_id: &str) {
        if let Some(errand) = self.errand.as_ref().filter(|own| own.id == goal_id) {
            let response = if errand.plan.is_some() {
                Response::Cancelled as i32
            } else {
                DockResponse::Cancelled as i32
            };
            self.end(pilot, (response, "Cancelled".into()));
        }
    }

    /// Ends whatever it is doing.
    pub fn pre_empt(&mut self, pilot: &mut Pilot, text: &str) {
        self.end(pilot, (DockResponse::Preempted as i32, text.into()));
    }

    /// Before the pilot's step.
    pub fn step(&mut self, pilot: &mut Pilot, now: &Situation, site: &DockSite) {
        let Some(errand) = &mut self.errand else {
            return;
        };
        errand.listen(pilot.untold_outcomes());
        let heard = errand.heard.take();
        if let Some(own) = heard
            .as_ref()
            .filter(|own| own.response == Response::Preempted as i32)
        {
            return self.pre_empt(pilot, &own.text);
        } else if pilot.serves_another(&errand.id) {
            return self.pre_empt(pilot, "Pre-empted by a newer goal");
        }
        let verdict = match &mut errand.awaited {
            Awaited::Docking(sequence) => {
                let turn = sequence.step(now, site, &errand.id, heard);
                turn.goal
                    .iter()
                    .for_each(|goal| errand.order(pilot, now, goal));
                self.releases.extend(turn.release);
                turn.verdict.map(|own| {
                    if errand.plan.is_some() {
                        as_plans(own)
                    } else {
                        own
                    }
                })
            }
            Awaited::Pilot => heard.map(|outcome| (outcome.response, outcome.text)),
            Awaited::Arm => heard.map(arm_verdict),
            Awaited::Time(end_s) if now.time_s + 1e-9 < *end_s => None,
            Awaited::Time(_) | Awaited::Nothing => Some((Response::Success as i32, String::new())),
        };
        match verdict {
            Some(own) if own.0 > 0 && errand.plan.is_some() => self.follow_plan(pilot, now, site),
            Some(own) => self.end(pilot, own),
            None => {}
        }
    }

    /// What a plan has asked for since the last call. Take them before the arm's step.
    pub fn take_requests(&mut self) -> Vec<PlanRequest> {
        std::mem::take(&mut self.requests)
    }

    /// After the arm's step. It takes the outcome of a plan's goal out of the report.
    pub fn hear_arm(&mut self, report: &mut ArmReport) {
        if let Some(errand) = self
            .errand
            .as_mut()
            .filter(|errand| matches!(errand.awaited, Awaited::Arm))
        {
            errand.listen(&mut report.outcomes);
        }
    }

    /// After the pilot's step.
    pub fn report(&mut self, decision: &mut Decision, site: &DockSite) -> DockReport {
        if let Some(errand) = &mut self.errand {
            errand.listen(&mut decision.outcomes);
            decision.progress.goal_id = Some(errand.id.clone());
        }
        let at_rest = if site.held_at.is_some() {
            DockState::Docked
        } else {
            DockState::Undocked
        };
        let state = match &self.errand {
            Some(Errand {
                awaited: Awaited::Docking(sequence),
                ..
            }) => sequence.state,
            _ => at_rest,
        };
        DockReport {
            state,
            was: self.told.replace(state),
            goal_id: self
                .errand
                .as_ref()
                .filter(|own| own.plan.is_none())
                .map(|own| own.id.clone()),
            outcomes: std::mem::take(&mut self.outcomes),
            releases: std::mem::take(&mut self.releases),
        }
    }

    fn begin(&mut self, pilot: &mut Pilot, id: &str, plan: Option<PlanRun>, awaited: Awaited) {
        self.pre_empt(pilot, "Pre-empted by a newer goal");
        pilot.stand_by();
        self.errand = Some(Errand {
            id: id.into(),
            plan,
            awaited,
            heard: None,
        });
    }

    /// Starts on the plan's next part.
    fn follow_plan(&mut self, pilot: &mut Pilot, now: &Situation, site: &DockSite) {
        let Some(errand) = &mut self.errand else {
            return;
        };
        let Some(plan) = &mut errand.plan else { return };
        errand.awaited = Awaited::Nothing;
        let is_at_berth =
            site.held_at.is_some() || Sequence::new(now, site, &DockAction::Undock).is_ok();
        match plan.next_part(now, site.held_at, is_at_berth) {
            None => self.end(
                pilot,
                (
                    Response::Success as i32,
                    "Motion completed successfully".into(),
                ),
            ),
            Some(Part::Pilot(goal)) => {
                errand.awaited = Awaited::Pilot;
                errand.order(pilot, now, &goal);
            }
            Some(Part::Arm(action)) => {
                errand.awaited = Awaited::Arm;
                self.requests.push(PlanRequest::Arm(ArmGoal {
                    id: errand.id.clone(),
                    action,
                }));
            }
            Some(Part::EstimateBias) => self.requests.push(PlanRequest::EstimateBias),
            Some(Part::Rest(seconds)) => errand.awaited = Awaited::Time(now.time_s + seconds),
            Some(Part::Dock(action)) => match Sequence::new(now, site, &action) {
                Ok(sequence) => errand.awaited = Awaited::Docking(sequence.into()),
                Err(verdict) if verdict.0 < 0 => self.end(pilot, as_plans(verdict)),
                Err(_) => {}
            },
        }
    }

    fn end(&mut self, pilot: &mut Pilot, (response, text): Verdict) {
        let Some(mut errand) = self.errand.take() else {
            return;
        };
        if matches!(errand.awaited, Awaited::Arm) {
            self.requests
                .push(PlanRequest::WithdrawArmGoal(errand.id.clone()));
        }
        pilot.cancel(&errand.id);
        errand.listen(pilot.untold_outcomes());
        let told = if errand.plan.is_some() {
            pilot.untold_outcomes()
        } else {
            &mut self.outcomes
        };
        told.push(Outcome {
            goal_id: errand.id,
            response,
            text,
        });
    }
}

/// What the end of the arm's goal means for its plan.
fn arm_verdict(Outcome { response, text, .. }: Outcome) -> Verdict {
    if response > 0 {
        (response, text)
    } else {
        (
            Response::ControlFailed as i32,
            format!("{text} (arm code {response})"),
        )
    }
}

/// A plan's codes are the Motion action's.
fn as_plans((response, text): Verdict) -> Verdict {
    if response > 0 {
        (response, text)
    } else {
        (
            Response::ControlFailed as i32,
            format!("{text} (dock code {response})"),
        )
    }
}
