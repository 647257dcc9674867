//! Docks and undocks a robot by giving its pilot one goal after another, alone or as part of a plan.

mod goal;
mod sequence;

pub use goal::{Berth, DockGoal, DockReport, DockResponse, DockSite, DockState};

use crate::{Action, Decision, DockAction, Goal, Outcome, Pilot, PlanStep, Response, Situation};
use sequence::{Sequence, Verdict};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Docker {
    errand: Option<Errand>,
    told: Option<DockState>,
    outcomes: Vec<Outcome>,
    releases: Vec<[String; 2]>,
}

/// The pilot's goals for it bear its id, and their outcomes come here and go no further.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Errand {
    id: String,
    /// A plan's goal, which has the steps that are left.
    plan: Option<(Goal, VecDeque<PlanStep>)>,
    sequence: Option<Sequence>,
    /// The pilot is flying a part of the plan.
    is_flying: bool,
    heard: Option<Outcome>,
}

fn is_docking(step: &PlanStep) -> bool {
    matches!(step, PlanStep::Dock(_))
}

impl Errand {
    fn listen(&mut self, outcomes: &mut Vec<Outcome>) {
        self.heard = outcomes.extract_if(.., |own| own.goal_id == self.id).last().or(self.heard.take());
    }

    fn order(&mut self, pilot: &mut Pilot, now: &Situation, goal: &Goal) {
        pilot.accept(now, goal);
        // What it pre-empts of its own is no news.
        pilot.untold_outcomes().retain(|own| own.goal_id != self.id || own.response != Response::Preempted as i32);
    }
}

impl Docker {
    /// A goal that is refused leaves the present one alone. Any other pre-empts it.
    pub fn accept(&mut self, pilot: &mut Pilot, now: &Situation, site: &DockSite, goal: &DockGoal) {
        match Sequence::new(now, site, &goal.action) {
            Ok(sequence) => self.begin(pilot, &goal.id, None, Some(sequence)),
            Err((response, text)) => self.outcomes.push(Outcome { goal_id: goal.id.clone(), response, text }),
        }
    }

    /// Every goal for the pilot passes through here.
    pub fn pass_on(&mut self, pilot: &mut Pilot, now: &Situation, site: &DockSite, goal: &Goal) {
        match (&goal.action, site.held_at) {
            (Action::Exec(steps), _) if steps.iter().any(is_docking) => {
                self.begin(pilot, &goal.id, Some((goal.clone(), steps.iter().cloned().collect())), None)
            }
            (Action::Move(_) | Action::MoveFromHere(_) | Action::Exec(_), Some(berth)) => {
                let reason = format!("it is docked in berth {berth}; undock it first");
                pilot.accept(now, &Goal::new(&goal.id, Action::Invalid { response: Response::ControlFailed, reason }))
            }
            _ => pilot.accept(now, goal),
        }
    }

    pub fn cancel(&mut self, pilot: &mut Pilot, goal_id: &str) {
        if let Some(errand) = self.errand.as_ref().filter(|own| own.id == goal_id) {
            let response =
                if errand.plan.is_some() { Response::Cancelled as i32 } else { DockResponse::Cancelled as i32 };
            self.end(pilot, (response, "Cancelled".into()));
        }
    }

    /// Ends whatever it is doing.
    pub fn pre_empt(&mut self, pilot: &mut Pilot, text: &str) {
        self.end(pilot, (DockResponse::Preempted as i32, text.into()));
    }

    /// Before the pilot's step.
    pub fn step(&mut self, pilot: &mut Pilot, now: &Situation, site: &DockSite) {
        let Some(errand) = &mut self.errand else { return };
        errand.listen(pilot.untold_outcomes());
        let heard = errand.heard.take();
        if let Some(own) = heard.as_ref().filter(|own| own.response == Response::Preempted as i32) {
            return self.pre_empt(pilot, &own.text);
        } else if pilot.serves_another(&errand.id) {
            return self.pre_empt(pilot, "Pre-empted by a newer goal");
        }
        let verdict = match &mut errand.sequence {
            Some(sequence) => {
                let turn = sequence.step(now, site, &errand.id, heard);
                turn.goal.iter().for_each(|goal| errand.order(pilot, now, goal));
                self.releases.extend(turn.release);
                turn.verdict.map(|own| if errand.plan.is_some() { as_plans(own) } else { own })
            }
            None if errand.is_flying => heard.map(|own| (own.response, own.text)),
            None => Some((Response::Success as i32, String::new())),
        };
        match verdict {
            Some(own) if own.0 > 0 && errand.plan.is_some() => self.follow_plan(pilot, now, site),
            Some(own) => self.end(pilot, own),
            None => {}
        }
    }

    /// After the pilot's step.
    pub fn report(&mut self, decision: &mut Decision, site: &DockSite) -> DockReport {
        if let Some(errand) = &mut self.errand {
            errand.listen(&mut decision.outcomes);
            decision.progress.goal_id = Some(errand.id.clone());
        }
        let at_rest = if site.held_at.is_some() { DockState::Docked } else { DockState::Undocked };
        let state = self.errand.as_ref().and_then(|own| own.sequence.as_ref()).map_or(at_rest, |own| own.state);
        DockReport {
            state,
            was: self.told.replace(state),
            goal_id: self.errand.as_ref().filter(|own| own.plan.is_none()).map(|own| own.id.clone()),
            outcomes: std::mem::take(&mut self.outcomes),
            releases: std::mem::take(&mut self.releases),
        }
    }

    fn begin(
        &mut self,
        pilot: &mut Pilot,
        id: &str,
        plan: Option<(Goal, VecDeque<PlanStep>)>,
        sequence: Option<Sequence>,
    ) {
        self.pre_empt(pilot, "Pre-empted by a newer goal");
        pilot.stand_by();
        self.errand = Some(Errand { id: id.into(), plan, sequence, is_flying: false, heard: None });
    }

    /// Starts on the next docking, undocking, or stretch of flight between them.
    fn follow_plan(&mut self, pilot: &mut Pilot, now: &Situation, site: &DockSite) {
        let Some(errand) = &mut self.errand else { return };
        let Some((goal, steps)) = &mut errand.plan else { return };
        (errand.sequence, errand.is_flying) = (None, false);
        let mut flight = Vec::from_iter(steps.drain(..steps.iter().position(is_docking).unwrap_or(steps.len())));
        // A docked robot is as near to the station that it undocks at as it can be.
        let is_docked = site.held_at.is_some() || Sequence::new(now, site, &DockAction::Undock).is_ok();
        flight.retain(|step| !(is_docked && matches!(step, PlanStep::Station(_))));
        if !flight.is_empty() {
            let waits = flight.iter().all(|step| matches!(step, PlanStep::Wait(_)));
            let goal = match site.held_at.filter(|_| !waits) {
                None => Goal { action: Action::Exec(flight), ..goal.clone() },
                Some(berth) => {
                    let reason = format!("the plan flies on while the robot is docked in berth {berth}");
                    Goal::new(&goal.id, Action::Invalid { response: Response::ControlFailed, reason })
                }
            };
            errand.is_flying = true;
            return errand.order(pilot, now, &goal);
        }
        let Some(PlanStep::Dock(action)) = steps.pop_front() else {
            return self.end(pilot, (Response::Success as i32, "Motion completed successfully".into()));
        };
        match Sequence::new(now, site, &action) {
            Ok(sequence) => errand.sequence = Some(sequence),
            Err(verdict) if verdict.0 < 0 => self.end(pilot, as_plans(verdict)),
            Err(_) => {}
        }
    }

    fn end(&mut self, pilot: &mut Pilot, (response, text): Verdict) {
        let Some(mut errand) = self.errand.take() else { return };
        pilot.cancel(&errand.id);
        errand.listen(pilot.untold_outcomes());
        let told = if errand.plan.is_some() { pilot.untold_outcomes() } else { &mut self.outcomes };
        told.push(Outcome { goal_id: errand.id, response, text });
    }
}

/// A plan's codes are the Motion action's.
fn as_plans((response, text): Verdict) -> Verdict {
    if response > 0 {
        (response, text)
    } else {
        (Response::ControlFailed as i32, format!("{text} (dock code {response})"))
    }
}
