//! Takes a robot through its goals: stop, spin up, plan, fly, settle. Or lets a guest fly it.

mod admission;
mod decision;
mod drive;
mod fit;
mod leg;
mod pursue;
mod task;

pub use decision::{Activity, Beam, Decision, Progress};

use crate::controller::Controller;
use crate::{
    Confidence, FlightMode, GuestInput, Outcome, Response, Row, Setpoint, Situation, Vehicle,
};
use leg::Leg;
use lodestone_physics::{BodyState, Pose};
use serde::{Deserialize, Serialize};
use std::mem::take;
use task::{Purpose, Task};

/// In m/s and rad/s. A robot that is lost brakes to this, and then shuts its nozzles, since its estimate will only drift.
const STILL: f64 = 5e-4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Phase {
    Drifting,
    /// Damping only.
    Stopping,
    Holding(Pose),
    Flying(Box<Leg>),
    /// By a guest's latest input, which came at this time.
    Guided(Box<GuestInput>, f64),
    /// Stopped with no fix, and drifting until there is one.
    Lost,
}

/// All that one robot's mobility system remembers from tick to tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pilot {
    mode: String,
    phase: Phase,
    task: Option<Task>,
    controller: Controller,
    is_enabled: bool,
    was_lost: bool,
    /// The opening at which each nozzle is known to be stuck.
    stuck: Vec<Option<f64>>,
    /// For each on-off thruster, the share of a tick by which it is behind.
    owed: Vec<f64>,
    departure: Vec<Row>,
    outcomes: Vec<Outcome>,
    warnings: Vec<String>,
}

impl Pilot {
    /// Holds `hold` if there is one, and otherwise drifts.
    pub fn new(mode: String, hold: Option<Pose>) -> Self {
        Self {
            mode,
            phase: hold.map_or(Phase::Drifting, Phase::Holding),
            task: None,
            controller: Controller::default(),
            is_enabled: true,
            was_lost: false,
            stuck: Vec::new(),
            owed: Vec::new(),
            departure: Vec::new(),
            outcomes: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn cancel(&mut self, goal_id: &str) {
        if self.task.as_ref().is_some_and(|task| task.id == goal_id) {
            self.abort(Response::Cancelled, "Cancelled");
        }
    }

    /// Whether a goal other than this one, or a guest, has it.
    pub(crate) fn serves_another(&self, goal_id: &str) -> bool {
        self.task.as_ref().is_some_and(|task| task.id != goal_id)
            || matches!(self.phase, Phase::Guided(..))
    }

    /// Those that no decision has told yet.
    pub(crate) fn untold_outcomes(&mut self) -> &mut Vec<Outcome> {
        &mut self.outcomes
    }

    /// Gives up its goal or its guest, for goals that are about to come.
    pub(crate) fn stand_by(&mut self) {
        self.abort(Response::Preempted, "Pre-empted by a newer goal");
        if matches!(self.phase, Phase::Guided(..)) {
            self.phase = Phase::Stopping;
        }
    }

    /// Drifts, so as not to fight a robot that it is latched to.
    pub fn give_way(&mut self, to: &str) {
        self.finish(
            Response::Preempted,
            &format!("Pre-empted: {to}, which it is latched to, flies the pair"),
        );
        self.phase = Phase::Drifting;
    }

    /// It pre-empts any goal, and starts the impellers if they are off.
    pub fn follow_guest(&mut self, now: &Situation, input: &GuestInput) {
        if now.confidence == Confidence::Lost && matches!(input, GuestInput::Setpoint { .. }) {
            return;
        }
        self.finish(Response::Preempted, "Pre-empted by a guest's controller");
        if self.flight_mode(now.vehicle).gear == 0 {
            self.mode.clone_from(&now.vehicle.params.default_mode);
        }
        self.phase = Phase::Guided(input.clone().into(), now.time_s);
    }

    /// Disabled, it leaves the robot to drift until a guest commands it.
    pub fn enable(&mut self, vehicle: &Vehicle, is_enabled: bool) {
        if std::mem::replace(&mut self.is_enabled, is_enabled) != is_enabled {
            self.finish(Response::Preempted, "Pre-empted: control was disabled");
            self.phase = if is_enabled && self.flight_mode(vehicle).gear > 0 {
                Phase::Stopping
            } else {
                Phase::Drifting
            };
        }
    }

    /// `None` is a nozzle that works.
    pub fn note_stuck(&mut self, nozzle: usize, opening: Option<f64>) {
        self.stuck.resize(self.stuck.len().max(nozzle + 1), None);
        self.stuck[nozzle] = opening;
    }

    /// After the robot was put somewhere else.
    pub fn start_over(&mut self) {
        self.finish(
            Response::Preempted,
            "Pre-empted: the robot was put elsewhere",
        );
        if matches!(self.phase, Phase::Holding(_) | Phase::Flying(_)) {
            self.phase = Phase::Stopping;
        }
    }

    /// It takes the room of the `last` decision, so as not to allocate.
    pub fn step(&mut self, now: &Situation, last: Option<&mut Decision>) -> Decision {
        let (mut fans, mut intent, names) = last.map_or_else(Default::default, |last| {
            (
                take(&mut last.fans),
                take(&mut last.intent),
                (
                    take(&mut last.progress.goal_id),
                    take(&mut last.progress.mode),
                ),
            )
        });
        let (vehicle, mode) = (now.vehicle, *self.flight_mode(now.vehicle));
        let at_speed = now
            .state
            .fans
            .speeds_rad_s
            .iter()
            .all(|&speed| speed == vehicle.fans.gear_speed(mode.gear));
        self.mind_the_fix(now);
        self.watch(now, &mode);
        let needs_no_speed = |task: &Task| {
            task.purpose == Purpose::Idle
                || task.purpose != Purpose::Prep && self.phase == Phase::Stopping
        };
        if at_speed || self.task.as_ref().is_some_and(needs_no_speed) {
            self.pursue(now, &mode);
        }
        let (setpoint, demand) = self.drive(now, &mode, &mut fans);
        let leg = if let Phase::Flying(leg) = &self.phase {
            Some(leg)
        } else {
            None
        };
        let looks = now.senses_range
            && self
                .task
                .as_ref()
                .is_some_and(|task| task.options.check_collisions);
        let beam = match &self.phase {
            Phase::Flying(leg) if looks => leg
                .heading(now.step_s)
                .map_or(Beam::WhileMoving, Beam::Along),
            Phase::Guided(..) => Beam::Always,
            _ => Beam::WhileMoving,
        };
        intent.route.clear();
        intent.wish.clear();
        self.task
            .iter()
            .for_each(|task| task.tell_intent(leg.map(|leg| leg.motion.end()), &mut intent));
        Decision {
            fans,
            demand,
            progress: self.progress(setpoint, now.state, at_speed, names),
            beam,
            intent,
            departure: take(&mut self.departure),
            outcomes: take(&mut self.outcomes),
            warnings: take(&mut self.warnings),
        }
    }

    fn flight_mode<'a>(&self, vehicle: &'a Vehicle) -> &'a FlightMode {
        // Modes are checked when chosen, and a running simulation cannot lose one.
        &vehicle.params.modes[&self.mode]
    }

    fn mind_the_fix(&mut self, now: &Situation) {
        let is_lost = now.confidence == Confidence::Lost;
        if is_lost && !self.was_lost {
            self.warnings.push("it has lost its fix, and stops".into());
            if self
                .task
                .as_ref()
                .is_some_and(|task| matches!(task.purpose, Purpose::Fly(_)))
            {
                self.abort(Response::CannotQueryRobotPose, "The fix was lost");
            }
        }
        self.was_lost = is_lost;
        let is_still = now.state.velocity_world.norm() < STILL
            && now.state.angular_velocity_world.norm() < STILL;
        match &self.phase {
            Phase::Holding(_) if is_lost => self.phase = Phase::Stopping,
            Phase::Guided(input, _)
                if is_lost && matches!(**input, GuestInput::Setpoint { .. }) =>
            {
                self.phase = Phase::Stopping
            }
            Phase::Stopping if is_lost && is_still => self.phase = Phase::Lost,
            Phase::Lost if !is_lost => self.phase = Phase::Stopping,
            _ => {}
        }
    }

    /// Ends a stop, a leg or a guest's turn when the robot's state or the time says so.
    fn watch(&mut self, now: &Situation, mode: &FlightMode) {
        let (safety, will_move) = (
            &now.vehicle.params.safety,
            self.task.as_ref().is_some_and(Task::will_move),
        );
        let at_rest = || leg::is_slow(now) && (!will_move || fit::can_depart(now, &self.stuck));
        match &mut self.phase {
            Phase::Stopping if !self.was_lost && at_rest() => {
                self.phase = Phase::Holding(now.state.pose)
            }
            // A move is planned from rest, so a robot that was knocked while holding stops first.
            Phase::Holding(_) if will_move && !at_rest() => self.phase = Phase::Stopping,
            Phase::Guided(input, since_s) => {
                let is_setpoint = matches!(**input, GuestInput::Setpoint { .. });
                let timeout_s = if is_setpoint {
                    safety.setpoint_timeout_s
                } else {
                    safety.command_timeout_s
                };
                if now.time_s - *since_s > timeout_s - 1e-9 {
                    self.warnings.push(format!(
                        "its guest has sent nothing for {timeout_s} s, so it stops"
                    ));
                    (self.phase, self.is_enabled) = (Phase::Stopping, true);
                }
            }
            Phase::Flying(leg) => match leg.advance(now, mode) {
                Err((response, text)) => self.abort(response, &text),
                Ok(true) => self.phase = Phase::Holding(leg.motion.end()),
                Ok(false) => {
                    if let Some(echo) = leg.obstacle(now, &self.stuck) {
                        self.meet_obstacle(&echo);
                    }
                }
            },
            _ => {}
        }
    }

    fn finish(&mut self, response: Response, text: &str) {
        let ended = self.task.take().map(|task| Outcome {
            goal_id: task.id,
            response: response as i32,
            text: text.into(),
        });
        self.outcomes.extend(ended);
    }

    fn abort(&mut self, response: Response, text: &str) {
        if matches!(self.phase, Phase::Flying(_)) {
            self.phase = Phase::Stopping;
        }
        self.finish(response, text);
    }

    fn progress(
        &self,
        setpoint: Setpoint,
        state: &BodyState,
        at_speed: bool,
        (last_id, mut mode): (Option<String>, String),
    ) -> Progress {
        mode.clone_from(&self.mode);
        let (mut completed, mut remaining_s) = (0.0, 0.0);
        let activity = match (&self.phase, &self.task) {
            (Phase::Flying(leg), task) => {
                (completed, remaining_s) = leg.progress();
                if task.as_ref().is_some_and(|task| task.is_approaching) {
                    Activity::Bootstrapping
                } else {
                    Activity::Controlling
                }
            }
            (Phase::Guided(..), _) => Activity::Controlling,
            (_, Some(_)) if !at_speed => Activity::Prepping,
            (Phase::Drifting | Phase::Lost, _) => Activity::Idle,
            (Phase::Stopping, _) => Activity::Stopping,
            (Phase::Holding(_), task) => task
                .as_ref()
                .map_or(Activity::Stopped, Task::activity_at_rest),
        };
        Progress {
            activity,
            goal_id: self.task.as_ref().map(|task| {
                last_id
                    .filter(|id| *id == task.id)
                    .unwrap_or_else(|| task.id.clone())
            }),
            mode,
            waypoint: self
                .task
                .as_ref()
                .map_or(0, |task| task.begun.saturating_sub(1)),
            setpoint,
            error: setpoint.error(state),
            completed,
            remaining_s,
        }
    }
}
