//! One docking or undocking, from state to state. Each state gives the pilot at most one goal.

use super::DockState::*;
use super::{Berth, DockResponse, DockSite, DockState};
use crate::{Action, Confidence, DockAction, Goal, MoveOptions, Outcome, Planner, Situation};
use serde::{Deserialize, Serialize};

/// The flight mode of the last move, if the robot has one of that name.
const CAREFUL_MODE: &str = "precision";

/// A response and its text.
pub type Verdict = (i32, String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sequence {
    pub state: DockState,
    berth: Berth,
    is_far: bool,
    since_s: f64,
    tries: u32,
    /// Why the last try failed.
    failure: Option<Verdict>,
}

/// What a tick brings about.
#[derive(Default)]
pub struct Turn {
    pub goal: Option<Goal>,
    pub release: Option<[String; 2]>,
    pub verdict: Option<Verdict>,
}

fn verdict(response: DockResponse, text: impl Into<String>) -> Verdict {
    (response as i32, text.into())
}

impl Sequence {
    /// The error is the verdict on one that has nothing to do, or cannot be done.
    pub fn new(now: &Situation, site: &DockSite, action: &DockAction) -> Result<Self, Verdict> {
        let (params, berths) = (&now.vehicle.params.docking, (site.berths)());
        let off_m = |berth: &Berth, out_m: f64| {
            (berth.pose_at(out_m).translation.vector - now.state.position()).norm()
        };
        let nearest = |wanted: &dyn Fn(&Berth) -> bool| {
            berths
                .iter()
                .filter(|own| wanted(own))
                .min_by(|a, b| off_m(a, 0.0).total_cmp(&off_m(b, 0.0)))
                .cloned()
        };
        let start = |state, berth, is_far| Self {
            state,
            berth,
            is_far,
            since_s: now.time_s,
            tries: 0,
            failure: None,
        };
        let &DockAction::Dock {
            berth: number,
            from_afar,
        } = action
        else {
            let berth = nearest(&|own| {
                site.held_at == Some(own.number) || off_m(own, 0.0) <= params.docked_within_m
            });
            let berth =
                berth.ok_or_else(|| verdict(DockResponse::AlreadyUndocked, "Already undocked"))?;
            return Ok(start(UndockingSwitchingToMlLoc, berth, false));
        };
        let refusal =
            |response, reason: String| Err(verdict(response, format!("Refused: {reason}")));
        let Some(berth) = nearest(&|own| own.number == number) else {
            let numbers =
                Vec::from_iter(berths.iter().map(|own| own.number.to_string())).join(", ");
            return refusal(
                DockResponse::InvalidBerth,
                match berths.is_empty() {
                    true => {
                        "this world has no dock that the robot fits; `world: iss` has one, and so has the model `dock`"
                            .into()
                    }
                    false => format!("there is no berth {number}, only {numbers}"),
                },
            );
        };
        let distance_m = off_m(&berth, params.approach_m);
        match (site.held_at, &berth.guest) {
            (Some(own), _) if own == number => {
                Err(verdict(DockResponse::AlreadyDocked, "Already docked"))
            }
            (Some(own), _) => refusal(
                DockResponse::NotInUndockedState,
                format!("it is docked in berth {own}"),
            ),
            (_, Some(guest)) => refusal(
                DockResponse::InvalidBerth,
                format!("{guest} is in berth {number}"),
            ),
            _ if distance_m > params.start_within_m && !from_afar => refusal(
                DockResponse::TooFarAwayFromApproach,
                format!(
                    "it is {distance_m:.2} m from the approach pose, and must be within {} m; or ask for return_dock",
                    params.start_within_m
                ),
            ),
            _ => Ok(start(
                DockingSwitchingToMlLoc,
                berth,
                distance_m > params.start_within_m,
            )),
        }
    }

    /// `heard` is the outcome of the pilot's goal, if that has just ended.
    pub fn step(
        &mut self,
        now: &Situation,
        site: &DockSite,
        id: &str,
        heard: Option<Outcome>,
    ) -> Turn {
        let (params, waited_s) = (&now.vehicle.params.docking, now.time_s - self.since_s);
        let (is_held, has_fix) = (
            site.held_at == Some(self.berth.number),
            now.confidence != Confidence::Lost,
        );
        let end = |own: Verdict| Turn {
            verdict: Some(own),
            ..Turn::default()
        };
        let next = match (
            self.state,
            heard.map(|own| {
                if own.response > 0 {
                    Ok(())
                } else {
                    Err(own.text)
                }
            }),
        ) {
            (DockingSwitchingToMlLoc | UndockingSwitchingToMlLoc, _) if !has_fix => {
                return end(verdict(
                    DockResponse::SwitchToMlFailed,
                    "The robot has no fix",
                ));
            }
            (DockingSwitchingToMlLoc, _) => DockingMovingToApproachPose,
            // A robot that starts near the berth may be drawn in before it can leave.
            (DockingMovingToApproachPose | DockingMovingToCompletePose, _) if is_held => {
                DockingCheckingAttached
            }
            (DockingMovingToApproachPose, Some(Ok(()))) => DockingSwitchingToArLoc,
            (DockingMovingToApproachPose, Some(Err(cause))) => {
                return end(verdict(
                    DockResponse::MotionApproachFailed,
                    format!("It did not reach the approach pose. {cause}"),
                ));
            }
            (DockingSwitchingToArLoc, _) => DockingMovingToCompletePose,
            (DockingMovingToCompletePose, Some(result)) => {
                let cause = if has_fix {
                    "The berth did not capture it".into()
                } else {
                    result.err().unwrap_or_default()
                };
                self.miss(verdict(DockResponse::MotionCompleteFailed, cause))
            }
            (DockingCheckingAttached, _) if !is_held => self.miss(verdict(
                DockResponse::MotionAttachedFailed,
                "The berth let go when it pulled",
            )),
            (DockingCheckingAttached, _) if waited_s >= params.pull_s => DockingWaitingForSpinDown,
            (DockingWaitingForSpinDown, Some(Ok(()))) => DockingSwitchingToNoLoc,
            (DockingWaitingForSpinDown, Some(Err(cause))) => {
                return end(verdict(DockResponse::PrepDisableFailed, cause));
            }
            (DockingSwitchingToNoLoc, _) => {
                return end(verdict(
                    DockResponse::Docked,
                    format!("Docked in berth {}", self.berth.number),
                ));
            }

            (RecoverySwitchingToMlLoc, _) if has_fix => RecoveryMovingToApproachPose,
            (RecoverySwitchingToMlLoc, _) if waited_s > params.wait_for_fix_s => {
                return end(self.give_up("with no fix it cannot back away"));
            }
            (RecoveryMovingToApproachPose, Some(Ok(()))) if self.tries < params.tries => {
                DockingSwitchingToArLoc
            }
            (RecoveryMovingToApproachPose, Some(Ok(()))) => {
                return end(self.give_up("it has backed away"));
            }
            (RecoveryMovingToApproachPose, Some(Err(_))) if !has_fix => RecoverySwitchingToMlLoc,
            (RecoveryMovingToApproachPose, Some(Err(cause))) => {
                return end(self.give_up(&format!("it could not back away. {cause}")));
            }

            (UndockingSwitchingToMlLoc, _) => UndockingWaitingForSpinUp,
            (UndockingWaitingForSpinUp, Some(Ok(()))) => UndockingMovingToApproachPose,
            (UndockingWaitingForSpinUp, Some(Err(cause))) => {
                return end(verdict(DockResponse::PrepEnableFailed, cause));
            }
            (UndockingMovingToApproachPose, Some(_)) if is_held => {
                return end(verdict(
                    DockResponse::EpsUndockFailed,
                    "The berth still holds it",
                ));
            }
            (UndockingMovingToApproachPose, Some(Ok(()))) => {
                return end(verdict(DockResponse::Undocked, "Undocked"));
            }
            (UndockingMovingToApproachPose, Some(Err(cause))) => {
                return end(verdict(DockResponse::MotionApproachFailed, cause));
            }
            _ => return Turn::default(),
        };
        (self.state, self.since_s) = (next, now.time_s);
        let is_leaving = matches!(
            next,
            RecoveryMovingToApproachPose | UndockingMovingToApproachPose
        );
        Turn {
            goal: self.goal(now, id),
            release: is_leaving.then(|| self.berth.names.clone()),
            verdict: None,
        }
    }

    fn miss(&mut self, failure: Verdict) -> DockState {
        (self.failure, self.tries) = (Some(failure), self.tries + 1);
        RecoverySwitchingToMlLoc
    }

    fn give_up(&mut self, ending: &str) -> Verdict {
        let (response, cause) = self.failure.take().unwrap_or_default();
        (
            response,
            format!("{cause}, in try {}; {ending}", self.tries),
        )
    }

    /// For the state just entered. Near the dock, zones are not checked.
    fn goal(&self, now: &Situation, id: &str) -> Option<Goal> {
        let params = &now.vehicle.params;
        let named = |name: &str| params.modes.contains_key(name).then(|| name.to_owned());
        let stopped = params.stopped_mode().cloned();
        let plain = MoveOptions {
            validate: false,
            already_there_m: 0.0,
            ..MoveOptions::default()
        };
        let blind = MoveOptions {
            check_collisions: false,
            ..plain
        };
        let fly = |out_m: f64| Action::Move(vec![self.berth.pose_at(out_m).into()]);
        let (mode, action, options) = match self.state {
            DockingMovingToApproachPose if self.is_far => (
                None,
                fly(params.docking.approach_m),
                MoveOptions {
                    planner: Planner::Grid,
                    validate: true,
                    replan: true,
                    ..plain
                },
            ),
            DockingMovingToApproachPose
            | RecoveryMovingToApproachPose
            | UndockingMovingToApproachPose => (None, fly(params.docking.approach_m), plain),
            DockingMovingToCompletePose => (
                named(CAREFUL_MODE),
                fly(-params.docking.aim_beyond_m),
                blind,
            ),
            DockingCheckingAttached => (named(CAREFUL_MODE), fly(params.docking.approach_m), blind),
            DockingWaitingForSpinDown if stopped.is_some() => (stopped, Action::Prep, plain),
            DockingWaitingForSpinDown => (None, Action::Idle, plain),
            UndockingWaitingForSpinUp => (None, Action::Prep, plain),
            _ => return None,
        };
        Some(Goal {
            id: id.into(),
            mode: mode.or_else(|| named(&params.default_mode)),
            action,
            options: Some(options),
        })
    }
}
