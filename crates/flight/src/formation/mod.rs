//! Flies vehicles in formation on the forces between their coils.

mod admission;
mod attitude;
mod braking;
mod crew;
mod currents;
mod goal;
mod mating;
mod path;
mod report;
mod tracking;

pub use crew::{Crew, Member, MemberCoil};
pub use currents::{Couplings, Demand, Winding};
pub use goal::{FormationGoal, FormationParams, Shape, Target};
pub use report::{Actuation, FormationProgress};

use crate::{Navigation, Outcome, Response};
use braking::Pace;
use mating::Mating;
use serde::{Deserialize, Serialize};
use tracking::Tracker;

/// A goal is not done while a member would drift out of `settled_m` within this time.
const SETTLED_S: f64 = 5.0;
/// Wheels that would fill within this time are warned of.
const WORTH_TELLING_S: f64 = 1e5;
/// How long two members press on each other for their latch to close.
const PRESSING_S: f64 = 20.0;
const ESCAPING: &str = "the members part too fast for their coils to stop them";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Formation {
    flight: Option<(Vec<String>, Tracker)>,
    /// Where to go, once the members have been stopped.
    after_braking: Option<Target>,
    goal_id: Option<String>,
    /// The goal that made the present formation. Unlike `goal_id`, it stays after the goal has ended.
    latest_goal_id: String,
    /// It has come to its shape, and its attitudes have been within their tolerance ever since.
    holds_attitudes: bool,
    mating: Option<Mating>,
    /// These four are for the caller to take. A latch is given by its member and its name, with whether to arm or release it.
    pub latches: Vec<([String; 2], bool)>,
    pub outcomes: Vec<Outcome>,
    pub losses: Vec<Outcome>,
    pub warnings: Vec<String>,
}

impl Formation {
    pub fn members(&self) -> &[String] {
        self.flight.as_ref().map_or(&[], |flight| &flight.0)
    }

    /// `crew` has the target's members. A goal that is refused leaves the present one alone.
    pub fn accept(&mut self, crew: &Crew, id: &str, target: &Target) {
        let mating = match (target.shape == Shape::Dock)
            .then(|| Mating::choose(crew))
            .transpose()
        {
            Ok(Some(_)) if !crew.holds.is_empty() => {
                return self.outcomes.push(Outcome {
                    goal_id: id.into(),
                    response: Response::AlreadyThere as i32,
                    text: "Already latched".into(),
                });
            }
            Ok(mating) => mating,
            Err(reason) => return self.refuse(id, &reason),
        };
        let target = &mating
            .as_ref()
            .map_or_else(|| target.clone(), |own| own.stand_off(&target.members));
        match (admission::plan(crew, target), braking::pace(crew)) {
            (Err(reason), _) => self.refuse(id, &reason),
            (_, Pace::Escaping) => self.refuse(id, ESCAPING),
            (Ok((path, filled_s)), pace) => {
                self.end_goal(Response::Preempted, "Pre-empted by a newer goal");
                let left_out = Vec::from_iter(
                    self.members()
                        .iter()
                        .filter(|name| !target.members.contains(name))
                        .cloned(),
                );
                if !left_out.is_empty() {
                    self.warnings.push(format!(
                        "there is one formation at a time, so it lets go of {}",
                        left_out.join(", ")
                    ));
                }
                if filled_s < WORTH_TELLING_S {
                    self.warnings.push(format!(
                        "holding that shape takes a steady torque, which fills the wheels in about {filled_s:.0} s"
                    ));
                }
                (self.goal_id, self.flight) = (
                    Some(id.into()),
                    Some((target.members.clone(), Tracker::new(crew, path))),
                );
                self.latest_goal_id = id.into();
                self.holds_attitudes = false;
                self.after_braking = matches!(pace, Pace::Fast).then(|| target.clone());
                self.latches.extend(
                    crew.holds
                        .iter()
                        .map(|names| (names.map(Into::into), false)),
                );
                self.mating = mating;
            }
        }
    }

    pub fn refuse(&mut self, id: &str, reason: &str) {
        self.outcomes.push(Outcome {
            goal_id: id.into(),
            response: Response::PlanFailed as i32,
            text: format!("Refused: {reason}"),
        });
    }

    pub fn release(&mut self, id: &str) {
        self.end_goal(Response::Preempted, "Pre-empted by a newer goal");
        self.goal_id = Some(id.into());
        self.give_up(Response::Success, "Released: coils and wheels are off");
    }

    /// It comes back to the shape that it has now, and holds that at the spin that was planned for now.
    pub fn cancel(&mut self, crew: &Crew, id: &str) {
        let Some((_, tracker)) = self
            .flight
            .as_ref()
            .filter(|_| self.goal_id.as_deref() == Some(id))
        else {
            return;
        };
        let spin_rad_s = tracker.spin_rad_s(crew);
        let positions = crew
            .members
            .iter()
            .map(|member| member.state.pose.translation.vector)
            .collect();
        let here = Target {
            members: self.members().into(),
            shape: Shape::Relative(positions),
            attitudes: Vec::new(),
            spin_rad_s,
        };
        self.end_goal(Response::Cancelled, "Cancelled");
        self.after_braking = Some(here);
    }

    /// Stops the members, and then plans for them.
    fn brake(&mut self, crew: &Crew) {
        let (Some((_, tracker)), Some(target)) = (&mut self.flight, &self.after_braking) else {
            return;
        };
        tracker.follow(crew, braking::as_it_is(crew));
        match braking::pace(crew) {
            Pace::Fast => {}
            Pace::Escaping => self.lose(Response::PlanFailed, &format!("It failed: {ESCAPING}")),
            Pace::Slight => {
                match admission::plan(crew, target) {
                    Ok((path, _)) => tracker.follow(crew, path),
                    Err(reason) => self.end_goal(
                        Response::PlanFailed,
                        &format!("It holds the shape at which it stopped: {reason}"),
                    ),
                }
                self.after_braking = None;
            }
        }
    }

    /// Lets its members go although nobody asked it to, which fails the run.
    pub fn lose(&mut self, response: Response, text: &str) {
        self.note_loss(response, text);
        self.give_up(response, text);
    }

    fn note_loss(&mut self, response: Response, text: &str) {
        let goal_id = self.latest_goal_id.clone();
        self.losses.push(Outcome {
            goal_id,
            response: response as i32,
            text: text.into(),
        });
    }

    /// Lets its members go.
    pub fn give_up(&mut self, response: Response, text: &str) {
        self.after_braking = None;
        if self.flight.take().is_some() && self.goal_id.is_none() && response != Response::Preempted
        {
            self.warnings
                .push(format!("it lets its members go. {text}"));
        }
        self.end_goal(response, text);
    }

    /// `crew` has its members.
    pub fn step(&mut self, crew: &Crew) -> (Vec<Actuation>, FormationProgress) {
        self.brake(crew);
        if self.mating.is_some() && !crew.holds.is_empty() {
            self.give_up(
                Response::Success,
                "Latched: the coils are off, and the two fly as one",
            );
        }
        let Some((_, tracker)) = &mut self.flight else {
            return Default::default();
        };
        let (overdue_s, params) = (tracker.overdue_s(crew), crew.params);
        let (actuations, progress) = match tracker.step(crew) {
            Ok(stepped) if stepped.1.position_error_m <= params.tolerance_m => stepped,
            Ok((
                _,
                FormationProgress {
                    position_error_m, ..
                },
            )) => {
                let text =
                    format!("Position tolerance violated: {position_error_m:.3} m off the plan");
                self.lose(Response::ToleranceViolationPosition, &text);
                return Default::default();
            }
            Err(cause) => {
                self.lose(
                    Response::ControlFailed,
                    &format!("The coils cannot be solved for: {cause}"),
                );
                return Default::default();
            }
        };
        self.warnings.extend(tracker.take_warning());
        let has_lost_attitude =
            self.holds_attitudes && progress.attitude_error_rad > params.tolerance_rad;
        // A member on its filter cannot tell that it is nearer than its fixes are good.
        let on_filter = crew
            .members
            .iter()
            .filter_map(|own| own.vehicle)
            .filter(|own| own.navigation == Navigation::Filter);
        let noise_m: f64 = on_filter
            .map(|own| own.params.sensors.fix_position_m)
            .fold(0.0, f64::max);
        let is_settled = progress
            .position_error_m
            .max(progress.velocity_error_m_s * SETTLED_S)
            < params.settled_m + noise_m
            && progress.attitude_error_rad < params.settled_rad;
        if let Some(mating) = self
            .mating
            .as_mut()
            .filter(|own| own.is_closing || overdue_s >= 0.0 && is_settled)
        {
            if !std::mem::replace(&mut mating.is_closing, true) {
                tracker.follow(crew, mating.way_in(crew));
                self.latches.push((mating.latch.clone(), true));
            } else if overdue_s > PRESSING_S {
                let stand_off = mating.stand_off(&progress.members);
                self.end_goal(
                    Response::ControlFailed,
                    "The latch did not close, so the members back off",
                );
                match admission::plan(crew, &stand_off) {
                    Ok((path, _)) => self
                        .flight
                        .iter_mut()
                        .for_each(|flight| flight.1.follow(crew, path.clone())),
                    Err(reason) => self.lose(Response::PlanFailed, &reason),
                }
            }
        } else if overdue_s >= 0.0 && is_settled {
            self.holds_attitudes |= self.goal_id.is_some();
            self.end_goal(Response::Success, "In formation");
        } else if overdue_s > params.settle_s {
            let (metres, degrees) = (
                progress.position_error_m,
                progress.attitude_error_rad.to_degrees(),
            );
            self.end_goal(
                Response::ToleranceViolationPositionEndpoint,
                &format!("It has not settled: {metres:.4} m and {degrees:.2}° off"),
            );
        }
        if has_lost_attitude {
            // The coils may still keep the shape, so it does not let go.
            let degrees = progress.attitude_error_rad.to_degrees();
            let text = format!("Attitude tolerance violated: {degrees:.1}° off the plan");
            self.holds_attitudes = false;
            self.note_loss(Response::ToleranceViolationAttitude, &text);
            self.warnings.push(text);
        }
        (
            actuations,
            FormationProgress {
                goal_id: self.goal_id.clone(),
                ..progress
            },
        )
    }

    fn end_goal(&mut self, response: Response, text: &str) {
        self.mating = None;
        self.outcomes
            .extend(self.goal_id.take().map(|goal_id| Outcome {
                goal_id,
                response: response as i32,
                text: text.into(),
            }));
    }
}
