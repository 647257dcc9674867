//! Whether a goal is taken. One that is refused leaves the present one alone, and any other pre-empts it.

use super::task::{Purpose, Step, Task, resolve};
use super::{Phase, Pilot};
use crate::planning::{Motion, facing_forward, straight};
use crate::{
    Action, Confidence, FlightMode, Goal, MoveOptions, Outcome, PlanStep, Planner, Refusal,
    Response, Situation, StampedPose, Waypoint,
};
use std::ops::RangeInclusive;

const RATES_HZ: RangeInclusive<f64> = 1.0..=100.0;
/// A stamp that is further ahead than this was read from another clock than the simulation's.
const MAX_LEG_S: f64 = 86_400.0;

impl Pilot {
    pub fn accept(&mut self, now: &Situation, goal: &Goal) {
        // A client that publishes one goal again and again means one move.
        let unstamped = goal.unstamped();
        if self
            .task
            .as_ref()
            .is_some_and(|task| task.repeatable.as_ref() == Some(&unstamped))
        {
            return;
        }
        let mut goal = goal;
        if let Action::StampedMove { poses, .. } = &goal.action {
            if stamp_intervals_s(poses, now.time_s).any(|interval_s| interval_s > MAX_LEG_S) {
                let warning = "a pose's stamp is over a day ahead, so it is taken to be from another clock and does not \
                               slow the move; give the sender use_sim_time";
                self.warnings.push(warning.into());
            }
            if least_durations_s(poses, now.time_s).all(|least_s| least_s == 0.0) {
                goal = &unstamped;
            }
        }
        let (mode, task) = match self.admit(now, goal) {
            Ok(admitted) => admitted,
            Err((response, reason)) => {
                let text = format!("Refused: {reason}");
                return self.outcomes.push(Outcome {
                    goal_id: goal.id.clone(),
                    response: response as i32,
                    text,
                });
            }
        };
        let flies_on = mode == self.mode && self.is_bound_near(now, goal);
        if !flies_on || self.task.as_ref().is_some_and(|task| task.id != goal.id) {
            self.finish(Response::Preempted, "Pre-empted by a newer goal");
        }
        self.mode = mode;
        match (task.purpose, &self.phase) {
            _ if flies_on => {}
            (Purpose::Idle, _) | (Purpose::Prep, Phase::Drifting) => self.phase = Phase::Drifting,
            _ if self.flight_mode(now.vehicle).gear == 0 => self.phase = Phase::Drifting,
            (Purpose::Prep | Purpose::Fly(_), Phase::Holding(_)) => {}
            _ => self.phase = Phase::Stopping,
        }
        self.task = Some(task);
    }

    /// Whether the leg under way ends so near this goal that stopping for it would be a waste.
    fn is_bound_near(&self, now: &Situation, goal: &Goal) -> bool {
        let (Phase::Flying(leg), Action::Move(waypoints)) = (&self.phase, &goal.action) else {
            return false;
        };
        let [
            Waypoint {
                position_m: [Some(_), Some(_), Some(_)],
                ..
            },
        ] = waypoints[..]
        else {
            return false;
        };
        now.vehicle
            .params
            .planner
            .is_already_there(&leg.motion.end(), &waypoints[0].resolve(&leg.motion.end()))
    }

    /// The flight mode to fly it in, and what there is to do.
    fn admit(&self, now: &Situation, goal: &Goal) -> Result<(String, Task), Refusal> {
        let params = &now.vehicle.params;
        let options = goal.options.unwrap_or(params.moves);
        let (purpose, steps) = steps(now, &goal.action, &options)?;
        let wakes = purpose != Purpose::Idle && self.flight_mode(now.vehicle).gear == 0;
        let name = goal.mode.as_ref().unwrap_or(if wakes {
            &params.default_mode
        } else {
            &self.mode
        });
        let mode = params
            .mode(name)
            .map_err(|cause| (Response::InvalidFlightMode, cause))?;
        let needs_thrust = matches!(purpose, Purpose::Fly(_) | Purpose::Stop);
        if needs_thrust && mode.gear == 0 {
            return Err((
                Response::InvalidFlightMode,
                format!("the impellers are stopped in flight mode '{name}'"),
            ));
        } else if needs_thrust && !self.is_enabled {
            return Err((
                Response::ControlFailed,
                "control is disabled; call gnc/ctl/enable".into(),
            ));
        } else if matches!(purpose, Purpose::Fly(_)) {
            if now.confidence == Confidence::Lost {
                return Err((
                    Response::CannotQueryRobotPose,
                    "the robot has no fix".into(),
                ));
            }
            check_options(&options, mode, name)?;
            check_steps(now, &steps, &options, mode)?;
        }
        Ok((name.clone(), Task::new(goal, purpose, options, steps)))
    }
}

/// From the present to the first stamp, and then from each stamp to the next.
fn stamp_intervals_s(poses: &[StampedPose], time_s: f64) -> impl Iterator<Item = f64> {
    let stamps_s = poses.iter().map(|stamped| stamped.stamp_s);
    let starts_s = [time_s].into_iter().chain(stamps_s.clone());
    stamps_s
        .zip(starts_s)
        .map(|(stamp_s, start_s)| stamp_s - start_s)
}

/// For the leg to each pose. It is zero where the stamps ask for nothing.
fn least_durations_s(poses: &[StampedPose], time_s: f64) -> impl Iterator<Item = f64> {
    stamp_intervals_s(poses, time_s).map(|interval_s| {
        if interval_s <= MAX_LEG_S {
            interval_s.max(0.0)
        } else {
            0.0
        }
    })
}

fn steps(
    now: &Situation,
    action: &Action,
    options: &MoveOptions,
) -> Result<(Purpose, Vec<Step>), Refusal> {
    let untimed = |waypoint| Step::Waypoint {
        waypoint,
        least_s: 0.0,
    };
    let mut steps: Vec<Step> = match action {
        Action::Stop => return Ok((Purpose::Stop, Vec::new())),
        Action::Idle => return Ok((Purpose::Idle, Vec::new())),
        Action::Prep => return Ok((Purpose::Prep, Vec::new())),
        Action::Invalid { response, reason } => return Err((*response, reason.clone())),
        Action::Move(waypoints) => waypoints.iter().copied().map(untimed).collect(),
        Action::MoveFromHere(poses) => poses
            .iter()
            .map(|pose| untimed((now.state.pose * pose).into()))
            .collect(),
        Action::StampedMove { poses, from_here } => {
            let timed = |(stamped, least_s): (&StampedPose, f64)| {
                let pose = if *from_here {
                    now.state.pose * stamped.pose
                } else {
                    stamped.pose
                };
                Step::Waypoint {
                    waypoint: pose.into(),
                    least_s,
                }
            };
            poses
                .iter()
                .zip(least_durations_s(poses, now.time_s))
                .map(timed)
                .collect()
        }
        Action::Exec(plan) => plan
            .iter()
            .flat_map(|step| plan_steps(step, options))
            .collect(),
    };
    let is_plan = matches!(action, Action::Exec(_));
    match steps.len() {
        0 if is_plan => Err((
            Response::UnexpectedEmptySegment,
            "the plan has nothing to fly".into(),
        )),
        0 => Err((
            Response::UnexpectedEmptyStates,
            "a move needs at least one pose".into(),
        )),
        count => {
            let is_stamped = steps.iter().any(|step| matches!(step, Step::Until(_)));
            steps.splice(
                ..0,
                (!options.immediate && !is_stamped).then_some(Step::Wait(options.wait_s)),
            );
            Ok((Purpose::Fly(count == 1 && !is_plan), steps))
        }
    }
}

fn plan_steps(step: &PlanStep, options: &MoveOptions) -> Vec<Step> {
    match step {
        PlanStep::Station(waypoint) => vec![Step::Approach(*waypoint)],
        // The dock's behaviour takes these out, and passes on what lies between them.
        PlanStep::Dock(_)
        | PlanStep::Arm(_)
        | PlanStep::Idle
        | PlanStep::EstimateBias
        | PlanStep::Set(_) => Vec::new(),
        PlanStep::Wait(seconds) => vec![Step::Wait(*seconds)],
        PlanStep::Segment(segment) => {
            let start = (segment.is_stamped && !options.immediate)
                .then(|| Step::Until(segment.first().time_s + options.wait_s));
            [Step::Approach(segment.first().setpoint.pose.into())]
                .into_iter()
                .chain(start)
                .chain([Step::Segment(segment.clone())])
                .collect()
        }
    }
}

fn check_options(options: &MoveOptions, mode: &FlightMode, mode_name: &str) -> Result<(), Refusal> {
    let kinds = [
        (Response::BadDesiredVelocity, "speed", "m/s"),
        (Response::BadDesiredAcceleration, "acceleration", "m/s²"),
        (Response::BadDesiredOmega, "rate", "rad/s"),
        (Response::BadDesiredAlpha, "angular acceleration", "rad/s²"),
    ];
    for (((response, what, unit), soft), hard) in kinds
        .into_iter()
        .zip(options.limits(mode))
        .zip(mode.limits())
    {
        if soft == 0.0 || soft > hard {
            return Err((
                response,
                format!(
                    "the {what} limit must be above 0 and at most the {hard} {unit} of flight mode '{mode_name}', got {soft}"
                ),
            ));
        }
    }
    let (least, most) = RATES_HZ.into_inner();
    let refusal = || {
        (
            Response::BadDesiredRate,
            format!(
                "the setpoint rate must be from {least} to {most} Hz, got {}",
                options.rate_hz
            ),
        )
    };
    RATES_HZ
        .contains(&options.rate_hz)
        .then_some(())
        .ok_or_else(refusal)
}

/// All of it before any of it is flown. Each leg is checked again as it is really planned.
fn check_steps(
    now: &Situation,
    steps: &[Step],
    options: &MoveOptions,
    mode: &FlightMode,
) -> Result<(), Refusal> {
    let (map, mut from, mut segments) = ((now.map)(), now.state.pose, 0);
    for step in steps {
        match step {
            Step::Until(time_s) if *time_s < now.time_s => {
                return Err((
                    Response::ViolatesFirstInPast,
                    format!(
                        "the segment starts at {time_s} s, and it is {} s",
                        now.time_s
                    ),
                ));
            }
            Step::Waypoint { waypoint, .. } | Step::Approach(waypoint) => {
                let to = resolve(now, waypoint, &from)?;
                if matches!(step, Step::Approach(_))
                    && !options.bootstrap
                    && !now.vehicle.params.planner.is_already_there(&from, &to)
                {
                    return Err((
                        Response::NotOnFirstPose,
                        "the robot is not at the segment's first pose, and may not fly there"
                            .into(),
                    ));
                }
                let ends = if options.face_forward {
                    facing_forward(from, &[to], now.is_planar)
                } else {
                    vec![to]
                };
                let line = [from]
                    .into_iter()
                    .chain(ends.clone())
                    .zip(ends)
                    .flat_map(|(from, to)| straight(from, to));
                match options.planner {
                    _ if !options.validate => {}
                    Planner::Trapezoidal => map.zones.check_path(&map.hull, line)?,
                    // It will find its own way, so only where it ends can be wrong yet.
                    Planner::Grid => map.zones.check_path(&map.hull, [from, to].into_iter())?,
                }
                from = to;
            }
            Step::Segment(segment) => {
                let motion = Motion::Given(segment.clone());
                let checked = || {
                    segment
                        .check_limits(mode)
                        .and_then(|()| map.zones.check_path(&map.hull, motion.poses(0.0)))
                };
                options
                    .validate
                    .then(checked)
                    .transpose()
                    .map_err(|(response, cause)| {
                        (response, format!("segment {segments}: {cause}"))
                    })?;
                (from, segments) = (motion.end(), segments + 1);
            }
            _ => {}
        }
    }
    Ok(())
}
