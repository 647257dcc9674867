//! A goal that has been taken, and its steps from one rest to the next.

use super::{Activity, fit};
use crate::planning::{Motion, facing_forward};
use crate::{
    Action, Echo, FlightMode, Goal, Intent, MoveOptions, Planner, Planning, Refusal, Response,
    Segment, Situation, Waypoint,
};
use lodestone_physics::contact::Bounds;
use lodestone_physics::{Pose, Quat, Vec3, angle_between};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

/// Between searches for a way that other robots block.
const RETRY_S: f64 = 1.0;
/// Of replans, and of moves aside, in one goal.
const MAX_DETOURS: u32 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Purpose {
    Stop,
    Idle,
    Prep,
    /// True for a move to a single pose, where the robot may be already.
    Fly(bool),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    /// The way there is to take at least `least_s`.
    Waypoint {
        waypoint: Waypoint,
        least_s: f64,
    },
    /// The start of a segment, or a plan's station.
    Approach(Waypoint),
    /// A pose that the planner has yet to find a way to.
    Seek(Pose),
    /// A trapezoid to this pose.
    Leg(Pose),
    Segment(Segment),
    Wait(f64),
    Until(f64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub id: String,
    /// The goal, unless sending it again means doing it again.
    pub repeatable: Option<Goal>,
    pub purpose: Purpose,
    pub options: MoveOptions,
    steps: VecDeque<Step>,
    /// How many waypoints or segments.
    pub begun: usize,
    pub is_approaching: bool,
    /// Where the present waypoint or segment ends.
    target: Pose,
    /// The robot is not to reach the target before this time.
    earliest_arrival_s: f64,
    pub stopping_s: f64,
    seen: Vec<Bounds>,
    replans: u32,
    moves_aside: u32,
    /// While other robots are in the way: the route that it wants, since when nobody has moved, and when to look again.
    wish: Vec<Pose>,
    still_since_s: f64,
    retry_at_s: f64,
}

/// What comes of a robot's next steps, while it is at rest.
pub enum Next {
    Stay,
    Fly(Motion),
    AlreadyAt(Pose),
    Done,
}

/// On an air bearing, the pose in the plane that a waypoint means.
pub fn resolve(now: &Situation, waypoint: &Waypoint, from: &Pose) -> Result<Pose, Refusal> {
    let wanted = waypoint.resolve(from);
    if !now.is_planar {
        return Ok(wanted);
    }
    let turn = wanted.rotation * from.rotation.inverse();
    let mut level = Pose {
        rotation: Quat::new(Vec3::z() * 2.0 * turn.k.atan2(turn.w)) * from.rotation,
        ..wanted
    };
    level.translation.z = from.translation.z;
    let refusal = || {
        format!(
            "on its air bearing the robot stays at z = {:.3} m, and turns only about z",
            from.translation.z
        )
    };
    if now.vehicle.params.planner.is_already_there(&wanted, &level) {
        Ok(level)
    } else {
        Err((Response::PlanFailed, refusal()))
    }
}

impl Task {
    pub fn new(goal: &Goal, purpose: Purpose, options: MoveOptions, steps: Vec<Step>) -> Self {
        Self {
            id: goal.id.clone(),
            repeatable: (!matches!(goal.action, Action::Exec(_))).then(|| goal.unstamped()),
            purpose,
            options,
            steps: steps.into(),
            begun: 0,
            is_approaching: false,
            target: Pose::identity(),
            earliest_arrival_s: 0.0,
            stopping_s: 0.0,
            seen: Vec::new(),
            replans: 0,
            moves_aside: 0,
            wish: Vec::new(),
            still_since_s: 0.0,
            retry_at_s: 0.0,
        }
    }

    pub fn will_move(&self) -> bool {
        !self.steps.is_empty()
    }

    pub fn activity_at_rest(&self) -> Activity {
        match self.steps.front() {
            Some(Step::Seek(_)) if self.replans > 0 => Activity::Replanning,
            Some(Step::Seek(_)) => Activity::Planning,
            Some(Step::Until(_)) => Activity::Preparing,
            _ => Activity::Stopped,
        }
    }

    /// Adds to an empty one.
    pub fn tell_intent(&self, leg_end: Option<Pose>, intent: &mut Intent) {
        let legs = self.steps.iter().map_while(|step| {
            if let Step::Leg(end) = step {
                Some(*end)
            } else {
                None
            }
        });
        intent.route.extend(leg_end.into_iter().chain(legs));
        intent.wish.extend(&self.wish);
    }

    pub fn goes_round(&self, echo: &Echo) -> bool {
        self.options.replan || echo.is_robot && self.options.planner == Planner::Grid
    }

    pub fn has_replans_left(&self) -> bool {
        self.replans < MAX_DETOURS
    }

    /// Drops the route that it had, and seeks another that passes what it has seen.
    pub fn replan(&mut self, echo: &Echo) {
        self.seen.extend((!echo.is_robot).then_some(echo.bounds));
        self.replans += 1;
        self.steps.drain(
            ..self
                .steps
                .iter()
                .take_while(|step| matches!(step, Step::Leg(_) | Step::Seek(_)))
                .count(),
        );
        self.do_next([Step::Seek(self.target)]);
    }

    fn do_next(&mut self, steps: impl IntoIterator<Item = Step, IntoIter: DoubleEndedIterator>) {
        steps
            .into_iter()
            .rev()
            .for_each(|step| self.steps.push_front(step));
    }

    fn head_for(&mut self, now: &Situation, to: Pose) {
        self.target = to;
        match self.options.planner {
            Planner::Grid => self.do_next([Step::Seek(to)]),
            _ if self.options.face_forward => self.do_next(
                facing_forward(now.state.pose, &[to], now.is_planar)
                    .into_iter()
                    .map(Step::Leg),
            ),
            _ => self.do_next([Step::Leg(to)]),
        }
    }

    /// Puts the legs that lead to `to` next, or those that lead out of another robot's way, or none for now.
    fn seek(&mut self, now: &Situation, to: Pose) -> Result<(), Refusal> {
        let (map, from) = ((now.map)(), now.state.pose);
        let route = |minds_robots| {
            map.route(
                from,
                to,
                self.options.face_forward,
                &self.seen,
                minds_robots,
            )
        };
        if let Some(ends) = route(true) {
            self.wish.clear();
            self.do_next(ends.into_iter().map(Step::Leg));
            return Ok(());
        }
        let failure = if self.replans > 0 {
            Response::ReplanFailed
        } else {
            Response::PlanFailed
        };
        let wish = route(false).ok_or((
            failure,
            "There is no way to the goal that this vehicle fits through".into(),
        ))?;
        if self.wish.is_empty() || map.has_traffic() {
            self.still_since_s = now.time_s;
        }
        if now.time_s - self.still_since_s > now.vehicle.params.safety.wait_for_way_s
            || self.moves_aside > MAX_DETOURS
        {
            return Err((
                failure,
                format!(
                    "The way to the goal stays blocked by {}",
                    map.in_the_way(from, &wish).join(" and ")
                ),
            ));
        }
        let aside = map.way_aside(from, &self.seen);
        self.moves_aside += u32::from(!aside.is_empty());
        (self.wish, self.retry_at_s) = (wish, now.time_s + RETRY_S);
        self.do_next(aside.into_iter().map(Step::Leg).chain([Step::Seek(to)]));
        Ok(())
    }

    /// For the leg that is about to be flown to `end`. The legs to one target share the time that is left by their lengths.
    fn least_duration_s(&self, now: &Situation, end: &Pose) -> f64 {
        let left_s = self.earliest_arrival_s - now.time_s;
        let later_ends = self.steps.iter().map_while(|step| match step {
            Step::Leg(pose) | Step::Seek(pose) => Some(pose.translation.vector),
            _ => None,
        });
        let mut corner = end.translation.vector;
        let length_m = (corner - now.state.position()).norm();
        let mut later_m = 0.0;
        for later_end in later_ends {
            later_m += (later_end - corner).norm();
            corner = later_end;
        }
        if later_m > 0.0 {
            left_s * length_m / (length_m + later_m)
        } else {
            left_s
        }
    }

    pub fn check_zones(
        &self,
        now: &Situation,
        motion: &Motion,
        from_s: f64,
    ) -> Result<(), Refusal> {
        let map = self.options.validate.then(now.map);
        let checked = map.map_or(Ok(()), |map| {
            map.zones.check_path(&map.hull, motion.poses(from_s))
        });
        checked.map_err(|(response, cause)| (response, format!("Stopped: {cause}")))
    }

    pub fn next(
        &mut self,
        now: &Situation,
        stuck: &[Option<f64>],
        mode: &FlightMode,
        held: &Pose,
    ) -> Result<Next, Refusal> {
        let (here, mut planning) = (now.state.pose, now.vehicle.params.planner);
        // What a goal leaves out keeps its held value, so that small errors do not add up from move to move.
        let from = if planning.is_already_there(&here, held) {
            *held
        } else {
            here
        };
        planning.already_there_m = Some(self.options.already_there_m)
            .filter(|own| *own >= 0.0)
            .unwrap_or(planning.already_there_m);
        while let Some(step) = self.steps.pop_front() {
            match step {
                Step::Waypoint { waypoint, least_s } => {
                    let to = resolve(now, &waypoint, &from)?;
                    if self.purpose == Purpose::Fly(true) && planning.is_already_there(&here, &to) {
                        // The controller alone may close a small gap, but not one that a wide tolerance lets pass.
                        let is_near = now.vehicle.params.planner.is_already_there(&here, &to);
                        return Ok(Next::AlreadyAt(if is_near { to } else { from }));
                    }
                    self.begun += 1;
                    self.earliest_arrival_s = now.time_s + least_s;
                    self.head_for(now, to);
                }
                Step::Approach(waypoint) => {
                    let to = resolve(now, &waypoint, &from)?;
                    self.is_approaching =
                        self.options.bootstrap && !is_settled_at(&planning, &from, &to);
                    if self.is_approaching {
                        self.head_for(now, to);
                    }
                }
                Step::Seek(to) if now.time_s >= self.retry_at_s && (now.may_plan)() => {
                    self.seek(now, to)?
                }
                Step::Leg(to) => {
                    let fastest = fit::plan(now, stuck, mode, &self.options, to).ok_or((
                        Response::PlanFailed,
                        "The fans can give no thrust for this move".into(),
                    ))?;
                    let motion =
                        Motion::Planned(fastest.lasting(self.least_duration_s(now, &to)).into());
                    self.check_zones(now, &motion, 0.0)?;
                    return Ok(Next::Fly(motion));
                }
                Step::Segment(segment) => {
                    let motion = Motion::Given(segment);
                    self.check_zones(now, &motion, 0.0)?;
                    (self.begun, self.is_approaching, self.target) =
                        (self.begun + 1, false, motion.end());
                    return Ok(Next::Fly(motion));
                }
                Step::Wait(seconds) => self.do_next([Step::Until(now.time_s + seconds)]),
                Step::Until(time_s) if now.time_s + 1e-9 >= time_s => {}
                Step::Until(_) | Step::Seek(_) => {
                    self.do_next([step]);
                    return Ok(Next::Stay);
                }
            }
        }
        Ok(Next::Done)
    }
}

/// Nearer than a move would bring it.
fn is_settled_at(planning: &Planning, held: &Pose, wanted: &Pose) -> bool {
    (held.translation.vector - wanted.translation.vector).norm() < 0.1 * planning.settled_m
        && angle_between(&held.rotation, &wanted.rotation) < 0.1 * planning.settled_rad
}
