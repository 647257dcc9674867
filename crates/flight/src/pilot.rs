//! Takes a robot through its goals: stop, spin up, plan, fly, settle.

use crate::controller::Controller;
use crate::trapezoid::Trapezoid;
use crate::{Action, FlightMode, Goal, Outcome, Response, Setpoint, TrackingError, Vehicle, Waypoint, planner};
use lodestone_physics::fans::FanCommand;
use lodestone_physics::{BodyState, MassProperties, Pose, Wrench};
use serde::{Deserialize, Serialize};

/// A robot that something keeps moving will never stop, and its goal must not wait for ever.
const STOP_TIMEOUT_S: f64 = 300.0;

/// Astrobee's numbers for its motion states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activity {
    Idle = 1,
    Stopped = 2,
    Stopping = 4,
    Prepping = 5,
    Controlling = 9,
}

impl Activity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "IDLE",
            Self::Stopped => "STOPPED",
            Self::Stopping => "STOPPING",
            Self::Prepping => "PREPPING",
            Self::Controlling => "CONTROLLING",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub activity: Activity,
    pub goal_id: Option<String>,
    pub mode: String,
    pub waypoint: usize,
    pub setpoint: Setpoint,
    pub error: TrackingError,
    /// Of the present leg, from 0 to 1.
    pub completed: f64,
    pub remaining_s: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Phase {
    Drifting,
    /// Damping only.
    Stopping,
    Holding(Pose),
    Flying(Box<Leg>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Leg {
    plan: Trapezoid,
    elapsed_s: f64,
    /// How long the tracking error has been above the mode's tolerance.
    astray_s: f64,
    /// The goal has since moved a little, and is still to be flown to.
    is_superseded: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Task {
    goal: Goal,
    waypoint: usize,
    stopping_s: f64,
}

/// All that one robot's mobility system remembers from tick to tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pilot {
    mode: String,
    phase: Phase,
    task: Option<Task>,
    controller: Controller,
    outcomes: Vec<Outcome>,
}

impl Pilot {
    /// Holds `hold` if there is one, and otherwise drifts.
    pub fn new(mode: String, hold: Option<Pose>) -> Self {
        let phase = hold.map_or(Phase::Drifting, Phase::Holding);
        Self { mode, phase, task: None, controller: Controller::default(), outcomes: Vec::new() }
    }

    /// A goal that is refused leaves the present one alone. Any other pre-empts it.
    pub fn accept(&mut self, vehicle: &Vehicle, goal: &Goal) {
        // A client that publishes one goal again and again means one move.
        if self.task.as_ref().is_some_and(|task| task.goal == *goal) {
            return;
        }
        match self.mode_for(vehicle, goal) {
            Ok(mode) if mode == self.mode && self.is_bound_near(vehicle, goal) => return self.supersede(goal),
            Ok(mode) => self.mode = mode,
            Err((response, text)) => return self.outcomes.push(Outcome { goal_id: goal.id.clone(), response, text }),
        }
        self.finish(Response::Preempted, "Pre-empted by a newer goal");
        let powered = self.flight_mode(vehicle).gear > 0;
        self.phase = match (&goal.action, &self.phase) {
            (Action::Idle, _) | (Action::Prep, Phase::Drifting) => Phase::Drifting,
            _ if !powered => Phase::Drifting,
            (Action::Prep | Action::Move(_), Phase::Holding(pose)) => Phase::Holding(*pose),
            _ => Phase::Stopping,
        };
        self.task = Some(Task { goal: goal.clone(), waypoint: 0, stopping_s: 0.0 });
    }

    pub fn cancel(&mut self, goal_id: &str) {
        if self.task.as_ref().is_some_and(|task| task.goal.id == goal_id) {
            self.abort(Response::Cancelled, "Cancelled");
        }
    }

    /// The goals that ended since this was last called.
    pub fn take_outcomes(&mut self) -> Vec<Outcome> {
        std::mem::take(&mut self.outcomes)
    }

    /// `mass` is that of the whole vehicle as it stands now.
    pub fn step(
        &mut self,
        vehicle: &Vehicle,
        mass: &MassProperties,
        state: &BodyState,
        step_s: f64,
    ) -> (FanCommand, Progress) {
        let mode = *self.flight_mode(vehicle);
        let at_speed = state.fans.speeds_rad_s.iter().all(|&speed| speed == vehicle.fans.gear_speed(mode.gear));
        self.watch(vehicle, mass, &mode, state, step_s);
        if at_speed || self.phase == Phase::Drifting && self.is_doing(&Action::Idle) {
            self.pursue(vehicle, mass, state, step_s);
        }

        let setpoint = match &self.phase {
            Phase::Drifting | Phase::Stopping => Setpoint::at_rest(state.pose),
            Phase::Holding(pose) => Setpoint::at_rest(*pose),
            Phase::Flying(leg) => leg.plan.setpoint(leg.elapsed_s, step_s),
        };
        if matches!(self.phase, Phase::Drifting | Phase::Stopping) {
            self.controller = Controller::default();
        }
        let wrench = match self.phase {
            Phase::Drifting => Wrench::default(),
            _ => self.controller.track(&vehicle.params.gains, mass, &setpoint, state, step_s),
        };
        let wrench = wrench.shifted(vehicle.mass.com_m - mass.com_m);
        let flaps = vehicle.allocator.flaps(&vehicle.fans, &state.fans.speeds_rad_s, &wrench);
        (FanCommand { gear: mode.gear, flaps }, self.progress(setpoint, state, at_speed))
    }

    fn flight_mode<'a>(&self, vehicle: &'a Vehicle) -> &'a FlightMode {
        // Modes are checked when chosen, and a running simulation cannot lose one.
        &vehicle.params.modes[&self.mode]
    }

    fn is_doing(&self, action: &Action) -> bool {
        self.task.as_ref().is_some_and(|task| task.goal.action == *action)
    }

    /// Whether the leg under way ends so near this goal that stopping for it would be a waste.
    fn is_bound_near(&self, vehicle: &Vehicle, goal: &Goal) -> bool {
        let (Phase::Flying(leg), Action::Move(waypoints)) = (&self.phase, &goal.action) else { return false };
        let [Waypoint { position_m: [Some(_), Some(_), Some(_)], .. }] = waypoints[..] else { return false };
        vehicle.params.planner.is_already_there(&leg.plan.to, &waypoints[0].resolve(&leg.plan.to))
    }

    fn supersede(&mut self, goal: &Goal) {
        if self.task.as_ref().is_some_and(|task| task.goal.id != goal.id) {
            self.finish(Response::Preempted, "Pre-empted by a newer goal");
        }
        if let Phase::Flying(leg) = &mut self.phase {
            leg.is_superseded = true;
        }
        self.task = Some(Task { goal: goal.clone(), waypoint: 0, stopping_s: 0.0 });
    }

    fn mode_for(&self, vehicle: &Vehicle, goal: &Goal) -> Result<String, (Response, String)> {
        match &goal.action {
            Action::Invalid { response, reason } => return Err((*response, format!("Refused: {reason}"))),
            Action::Move(waypoints) if waypoints.is_empty() => {
                return Err((Response::UnexpectedEmptyStates, "Refused: a move needs at least one pose".into()));
            }
            _ => {}
        }
        let needs_thrust = matches!(goal.action, Action::Move(_) | Action::Stop);
        let wakes = goal.action != Action::Idle && self.flight_mode(vehicle).gear == 0;
        let name = goal.mode.as_ref().unwrap_or(if wakes { &vehicle.params.default_mode } else { &self.mode });
        let refusal = |reason: String| (Response::InvalidFlightMode, format!("Refused: {reason}"));
        if vehicle.params.mode(name).map_err(refusal)?.gear == 0 && needs_thrust {
            return Err(refusal(format!("the impellers are stopped in flight mode '{name}'")));
        }
        Ok(name.clone())
    }

    /// Ends a stop or a leg when the robot's state says so.
    fn watch(&mut self, vehicle: &Vehicle, mass: &MassProperties, mode: &FlightMode, state: &BodyState, step_s: f64) {
        let planning = &vehicle.params.planner;
        let slow = state.velocity_world.norm() < planning.stopped_m_s
            && state.angular_velocity_world.norm() < planning.stopped_rad_s;
        let will_move = self.task.as_ref().is_some_and(
            |task| matches!(&task.goal.action, Action::Move(waypoints) if task.waypoint < waypoints.len()),
        );
        let at_rest = || slow && (!will_move || planner::can_depart(vehicle, mass, state));
        let leg = match &mut self.phase {
            Phase::Flying(leg) => leg,
            Phase::Stopping if at_rest() => return self.phase = Phase::Holding(state.pose),
            // A move is planned from rest, so a robot that was knocked while holding stops first.
            Phase::Holding(_) if will_move && !at_rest() => return self.phase = Phase::Stopping,
            _ => return,
        };
        leg.elapsed_s += step_s;
        let error = leg.plan.setpoint(leg.elapsed_s, step_s).error(state);
        let astray = error.position_m > mode.tolerance_m || error.attitude_rad > mode.tolerance_rad;
        leg.astray_s = if astray { leg.astray_s + step_s } else { 0.0 };
        let overdue_s = leg.elapsed_s - leg.plan.duration_s;
        let settled = slow && error.position_m < planning.settled_m && error.attitude_rad < planning.settled_rad;

        if leg.astray_s > planning.violation_s && error.position_m > mode.tolerance_m {
            let text = format!("Position tolerance violated: {:.3} m off the plan", error.position_m);
            self.abort(Response::ToleranceViolationPosition, &text);
        } else if leg.astray_s > planning.violation_s {
            let text = format!("Attitude tolerance violated: {:.1}° off the plan", error.attitude_rad.to_degrees());
            self.abort(Response::ToleranceViolationAttitude, &text);
        } else if overdue_s >= planning.settle_s && error.position_m > planning.endpoint_tolerance_m {
            let text = format!("End-point tolerance violated: {:.3} m from the goal", error.position_m);
            self.abort(Response::ToleranceViolationPositionEndpoint, &text);
        } else if overdue_s >= planning.settle_s && error.attitude_rad > planning.endpoint_tolerance_rad {
            let text = format!("Attitude tolerance violated: {:.1}° from the goal", error.attitude_rad.to_degrees());
            self.abort(Response::ToleranceViolationAttitude, &text);
        } else if overdue_s >= planning.settle_s || overdue_s >= 0.0 && settled {
            self.task.iter_mut().for_each(|task| task.waypoint += usize::from(!leg.is_superseded));
            self.phase = Phase::Holding(leg.plan.to);
        }
    }

    /// Takes the goal one step further, now that the impellers are at speed.
    fn pursue(&mut self, vehicle: &Vehicle, mass: &MassProperties, state: &BodyState, step_s: f64) {
        let Some(task) = &mut self.task else { return };
        match (&task.goal.action, &self.phase) {
            (Action::Idle, _) => self.finish(Response::Success, "Idle: drifting"),
            (Action::Prep, _) => self.finish(Response::Success, "Impellers at speed"),
            (Action::Stop, Phase::Holding(_)) => self.finish(Response::Success, "Stopped"),
            (Action::Move(waypoints), Phase::Holding(_)) if task.waypoint == waypoints.len() => {
                self.finish(Response::Success, "Motion completed successfully");
            }
            (Action::Move(waypoints), &Phase::Holding(held)) => {
                let (waypoint, only) = (waypoints[task.waypoint], waypoints.len() == 1);
                self.depart(vehicle, mass, state, &held, &waypoint, only);
            }
            (_, Phase::Stopping) => {
                task.stopping_s += step_s;
                if task.stopping_s > STOP_TIMEOUT_S {
                    self.finish(Response::ControlFailed, "The fans could not bring the robot to rest");
                }
            }
            _ => {}
        }
    }

    fn depart(
        &mut self,
        vehicle: &Vehicle,
        mass: &MassProperties,
        state: &BodyState,
        held: &Pose,
        waypoint: &Waypoint,
        only: bool,
    ) {
        let near = |pose: &Pose| vehicle.params.planner.is_already_there(&state.pose, pose);
        // What a goal leaves out keeps its held value, so that small errors do not add up from move to move.
        let to = waypoint.resolve(if near(held) { held } else { &state.pose });
        if only && near(&to) {
            self.phase = Phase::Holding(to);
            return self.finish(Response::AlreadyThere, "Already at the goal");
        }
        match planner::plan(vehicle, mass, self.flight_mode(vehicle), state.pose, to) {
            Some(plan) => {
                self.phase = Phase::Flying(Box::new(Leg { plan, elapsed_s: 0.0, astray_s: 0.0, is_superseded: false }))
            }
            None => self.finish(Response::PlanFailed, "The fans can give no thrust for this move"),
        }
    }

    fn finish(&mut self, response: Response, text: &str) {
        let ended = self.task.take().map(|task| Outcome { goal_id: task.goal.id, response, text: text.into() });
        self.outcomes.extend(ended);
    }

    fn abort(&mut self, response: Response, text: &str) {
        if matches!(self.phase, Phase::Flying(_)) {
            self.phase = Phase::Stopping;
        }
        self.finish(response, text);
    }

    fn progress(&self, setpoint: Setpoint, state: &BodyState, at_speed: bool) -> Progress {
        let (activity, completed, remaining_s) = match &self.phase {
            Phase::Flying(leg) => {
                let left_s = (leg.plan.duration_s - leg.elapsed_s).max(0.0);
                (Activity::Controlling, if left_s > 0.0 { leg.elapsed_s / leg.plan.duration_s } else { 1.0 }, left_s)
            }
            _ if !at_speed && self.task.is_some() => (Activity::Prepping, 0.0, 0.0),
            Phase::Drifting => (Activity::Idle, 0.0, 0.0),
            Phase::Stopping => (Activity::Stopping, 0.0, 0.0),
            Phase::Holding(_) => (Activity::Stopped, 0.0, 0.0),
        };
        Progress {
            activity,
            goal_id: self.task.as_ref().map(|task| task.goal.id.clone()),
            mode: self.mode.clone(),
            waypoint: self.task.as_ref().map_or(0, |task| task.waypoint),
            setpoint,
            error: setpoint.error(state),
            completed,
            remaining_s,
        }
    }
}
