//! Flies vehicles in formation on the forces between their coils.
//!
//! [`Formation`] takes the goals. `admission` plans a path for each, with `detour` and `clearance`,
//! and `tracking` keeps the members to that path. Either `central` or `decentralised` finds the
//! currents that give the forces.

mod admission;
mod attitude;
mod braking;
mod central;
mod clearance;
mod context;
mod currents;
mod decentralised;
mod detour;
mod docking;
mod error;
mod goal;
mod member;
mod pairing;
mod path;
mod report;
mod target_path;
mod tracking;
mod unloading;

pub use clearance::Obstacle;
pub use context::FormationContext;
pub use currents::{CoilCouplings, FormationCoil, LoadConstraint};
pub use goal::{
    FormationController, FormationGoal, FormationParams, FormationShape, FormationTarget,
    TargetError,
};
pub use member::{FormationMember, MemberBattery, MemberCoil};
pub use report::{Actuation, ExpectedEffect, FormationProgress, LatchRequest};

use crate::outcome::PREEMPTED_BY_NEWER_GOAL;
use crate::{GoalOutcome, MotionResponse};
use admission::FormationPlan;
use braking::RelativeSpeed;
use docking::PairDocking;
use error::FormationRefusal;
use serde::{Deserialize, Serialize};
use std::fmt::Display;
use tracking::PathTracker;

/// A goal is not done while a member would drift out of `settled_m` within this time.
const SETTLED_S: f64 = 5.0;
/// How long two members press on each other for their latch to close.
const PRESSING_S: f64 = 20.0;

/// The formation controller, with all that it remembers from tick to tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Formation {
    /// The names of the members. There are some exactly when there is a tracker.
    members: Vec<String>,
    tracker: Option<PathTracker>,
    /// Where to go, once the members have been stopped.
    after_braking: Option<FormationTarget>,
    goal_id: Option<String>,
    /// The goal that made the present formation. Unlike `goal_id`, it stays after the goal ends.
    latest_goal_id: String,
    /// Whether the formation has reached its shape, and kept its attitudes in tolerance ever since.
    holds_attitudes: bool,
    docking: Option<PairDocking>,
    /// The commands for latches, which the caller is to take.
    pub latches: Vec<LatchRequest>,
    /// The outcomes of the goals that have ended, which the caller is to take.
    pub outcomes: Vec<GoalOutcome>,
    /// An entry for each time that the formation was lost, which the caller is to take. Each bears
    /// the id of the goal that made the formation.
    pub losses: Vec<GoalOutcome>,
    /// The warnings for the user, which the caller is to take.
    pub warnings: Vec<String>,
}

impl Formation {
    /// Returns the names of the formation's members.
    pub fn members(&self) -> &[String] {
        &self.members
    }

    /// Starts on the goal `id`, which pre-empts the present one unless it is refused. `context`
    /// has the members of `target`.
    pub fn accept(&mut self, context: &FormationContext, id: &str, target: &FormationTarget) {
        if let Err(refusal) = self.start_goal(context, id, target) {
            self.refuse(id, refusal);
        }
    }

    fn start_goal(
        &mut self,
        context: &FormationContext,
        id: &str,
        target: &FormationTarget,
    ) -> Result<(), FormationRefusal> {
        let mut target = target.clone();
        let mut docking = None;
        if target.shape == FormationShape::Dock {
            let docking = docking.insert(PairDocking::choose(context)?);
            if !context.closed_latches.is_empty() {
                let outcome =
                    GoalOutcome::new(id, MotionResponse::AlreadyThere as i32, "Already latched");
                self.outcomes.push(outcome);
                return Ok(());
            }
            target = docking.stand_off(&target.members);
        }
        let FormationPlan { path, warnings } = admission::plan(context, &target)?;
        let speed = braking::relative_speed(context);
        if speed == RelativeSpeed::Escaping {
            return Err(FormationRefusal::Escaping);
        }

        self.end_goal(MotionResponse::Preempted, PREEMPTED_BY_NEWER_GOAL);
        let mut left_out = std::mem::replace(&mut self.members, target.members.clone());
        left_out.retain(|name| !target.members.contains(name));
        if !left_out.is_empty() {
            let names = left_out.join(", ");
            self.warnings.push(format!(
                "it lets go of {names}. To fly both formations, give the new goal another name"
            ));
        }
        self.warnings.extend(warnings);
        for latch in &context.closed_latches {
            self.latches.push(LatchRequest::Release(latch.clone()));
        }
        self.tracker = Some(PathTracker::new(context, path));
        self.after_braking = (speed == RelativeSpeed::Fast).then_some(target);
        self.goal_id = Some(id.into());
        self.latest_goal_id = id.into();
        self.holds_attitudes = false;
        self.docking = docking;
        Ok(())
    }

    /// Reports that the goal `id` is refused for `reason`.
    pub fn refuse(&mut self, id: &str, reason: impl Display) {
        let outcome = GoalOutcome::refused(id, MotionResponse::PlanFailed as i32, reason);
        self.outcomes.push(outcome);
    }

    /// Carries out the goal `id`, which is to switch the coils and wheels off.
    pub fn release(&mut self, id: &str) {
        self.end_goal(MotionResponse::Preempted, PREEMPTED_BY_NEWER_GOAL);
        self.goal_id = Some(id.into());
        self.give_up(
            MotionResponse::Success,
            "Released: coils and wheels are off",
        );
    }

    /// Cancels the goal `id`, if it is under way. The formation comes back to the shape that it
    /// has now, and holds that at the spin that was planned for now.
    pub fn cancel(&mut self, context: &FormationContext, id: &str) {
        if let Some(tracker) = &self.tracker
            && self.goal_id.as_deref() == Some(id)
        {
            self.after_braking = Some(FormationTarget {
                members: self.members.clone(),
                shape: FormationShape::Relative(context.origins()),
                attitudes: Vec::new(),
                spin_rad_s: tracker.spin_rad_s(context),
            });
            self.end_goal(MotionResponse::Cancelled, "Cancelled");
        }
    }

    /// Lets the members go although nobody asked for that, which fails the run.
    pub fn lose(&mut self, response: MotionResponse, text: &str) {
        self.note_loss(response, text);
        self.give_up(response, text);
    }

    /// Lets the members go, and ends any goal with `response` and `text`.
    pub fn give_up(&mut self, response: MotionResponse, text: &str) {
        if self.tracker.is_some() && self.goal_id.is_none() && response != MotionResponse::Preempted
        {
            self.warnings
                .push(format!("it lets its members go. {text}"));
        }
        self.members.clear();
        self.tracker = None;
        self.after_braking = None;
        self.end_goal(response, text);
    }

    /// Returns this tick's commands for each member, and the formation's progress. `context` has
    /// the formation's members.
    pub fn step(&mut self, context: &FormationContext) -> (Vec<Actuation>, FormationProgress) {
        self.brake(context);
        if self.docking.is_some() && !context.closed_latches.is_empty() {
            let text = "Latched: the coils are off, and the two fly as one";
            self.give_up(MotionResponse::Success, text);
        }
        let Some(tracker) = &mut self.tracker else {
            return Default::default();
        };
        let overdue_s = tracker.overdue_s(context);
        let (actuations, mut progress) = match tracker.step(context) {
            Ok(stepped) => stepped,
            Err(cause) => {
                let text = format!("The coils cannot be solved for: {cause}");
                self.lose(MotionResponse::ControlFailed, &text);
                return Default::default();
            }
        };
        let error_m = progress.position_error_m;
        if error_m > context.params.tolerance_m || error_m.is_nan() {
            let text = format!("Position tolerance violated: {error_m:.3} m off the plan");
            self.lose(MotionResponse::ToleranceViolationPosition, &text);
            return Default::default();
        }
        self.warnings.append(&mut tracker.warnings);

        let has_lost_attitude =
            self.holds_attitudes && progress.attitude_error_rad > context.params.tolerance_rad;
        self.advance_goal(context, &progress, overdue_s);
        if has_lost_attitude {
            // The coils may still keep the shape, so the members are not let go.
            let degrees = progress.attitude_error_rad.to_degrees();
            let text = format!("Attitude tolerance violated: {degrees:.1}° off the plan");
            self.holds_attitudes = false;
            self.note_loss(MotionResponse::ToleranceViolationAttitude, &text);
            self.warnings.push(text);
        }
        progress.goal_id = self.goal_id.clone();
        (actuations, progress)
    }

    /// Stops the members if a target waits for that, and then plans for the target.
    fn brake(&mut self, context: &FormationContext) {
        let (Some(tracker), Some(target)) = (&mut self.tracker, &self.after_braking) else {
            return;
        };
        tracker.follow(context, braking::present_shape(context));
        match braking::relative_speed(context) {
            RelativeSpeed::Fast => {}
            RelativeSpeed::Escaping => {
                let text = format!("It failed: {}", FormationRefusal::Escaping);
                self.lose(MotionResponse::PlanFailed, &text);
            }
            RelativeSpeed::Slow => {
                match admission::plan(context, target) {
                    Ok(plan) => tracker.follow(context, plan.path),
                    Err(reason) => {
                        let text = format!("It holds the shape at which it stopped: {reason}");
                        self.end_goal(MotionResponse::PlanFailed, &text);
                    }
                }
                self.after_braking = None;
            }
        }
    }

    /// Ends the goal or goes on with a docking, given how long the path has been over.
    fn advance_goal(
        &mut self,
        context: &FormationContext,
        progress: &FormationProgress,
        overdue_s: f64,
    ) {
        let has_arrived = overdue_s >= 0.0 && is_settled(context, progress);
        match &mut self.docking {
            Some(docking) if docking.is_closing => {
                if overdue_s > PRESSING_S {
                    let stand_off = docking.stand_off(&self.members);
                    self.back_off(context, &stand_off);
                }
            }
            Some(docking) if has_arrived => {
                docking.is_closing = true;
                self.latches.push(LatchRequest::Arm(docking.latch.clone()));
                if let Some(tracker) = &mut self.tracker {
                    tracker.follow(context, docking.final_approach(context));
                }
            }
            None if has_arrived => {
                self.holds_attitudes |= self.goal_id.is_some();
                self.end_goal(MotionResponse::Success, "In formation");
            }
            Some(_) | None => {
                if overdue_s > context.params.settle_s {
                    let metres = progress.position_error_m;
                    let degrees = progress.attitude_error_rad.to_degrees();
                    let text = format!("It has not settled: {metres:.4} m and {degrees:.2}° off");
                    self.end_goal(MotionResponse::ToleranceViolationPositionEndpoint, &text);
                }
            }
        }
    }

    /// Fails a docking, and takes the members back to `stand_off`.
    fn back_off(&mut self, context: &FormationContext, stand_off: &FormationTarget) {
        let text = "The latch did not close, so the members back off";
        self.end_goal(MotionResponse::ControlFailed, text);
        match admission::plan(context, stand_off) {
            Ok(plan) => {
                if let Some(tracker) = &mut self.tracker {
                    tracker.follow(context, plan.path);
                }
            }
            Err(reason) => self.lose(MotionResponse::PlanFailed, &reason.to_string()),
        }
    }

    fn note_loss(&mut self, response: MotionResponse, text: &str) {
        let loss = GoalOutcome::new(&self.latest_goal_id, response as i32, text);
        self.losses.push(loss);
    }

    fn end_goal(&mut self, response: MotionResponse, text: &str) {
        self.docking = None;
        if let Some(goal_id) = self.goal_id.take() {
            self.outcomes
                .push(GoalOutcome::new(&goal_id, response as i32, text));
        }
    }
}

/// Returns whether the members are as near to their plan as a goal needs them to be.
fn is_settled(context: &FormationContext, progress: &FormationProgress) -> bool {
    // A member on its filter cannot tell that it is nearer than its fixes are good.
    let noises_m = context.members.iter().map(|member| member.position_noise_m);
    let noise_m = noises_m.fold(0.0, f64::max);
    let drift_m = progress.velocity_error_m_s * SETTLED_S;
    progress.position_error_m.max(drift_m) < context.params.settled_m + noise_m
        && progress.attitude_error_rad < context.params.settled_rad
}
