//! The perching arm's behaviour. Angles are in degrees and the gripper in percent, as NASA's are.

use crate::Outcome;
use crate::names::capitals;
use lodestone_physics::multibody::DriveMode;
use lodestone_physics::{BodyState, Mechanism, smooth_step};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

const PAN: usize = 0;
const TILT: usize = 1;
const GRIPPER: usize = 2;
const NAMES: [&str; 3] = ["pan", "tilt", "gripper"];
const RANGES: [[f64; 2]; 3] = [[-90.0, 90.0], [-20.0, 180.0], [0.0, 100.0]];
const STOWED_TILT: f64 = 180.0;
/// Beyond these tilts, the arm would strike the body if it were panned, or if its gripper were open.
const MAX_PANNED_TILT: f64 = 90.0;
const MAX_OPEN_TILT: f64 = 160.0;
/// A joint that has stalled this near its goal has arrived. One that is free goes on until it is `CLOSE`.
const TOLERANCE: f64 = 5.0;
const CLOSE: f64 = 0.2;
const STALLED_RAD_S: f64 = 1e-3;
const TIMEOUT_S: f64 = 30.0;
/// A perched arm swings the whole robot, and its fingers can pass on only a few hundredths of a newton-metre.
const PERCHED_DEG_S2: f64 = 0.15;

/// The axes for pan, tilt and gripper. Tilt is its joint's angle and 90°; the gripper opens from its lower limit to its upper.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arm(pub [usize; 3]);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArmGoal {
    pub id: String,
    pub action: ArmAction,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ArmAction {
    Stop,
    Deploy,
    Stow,
    Move {
        pan: Option<f64>,
        tilt: Option<f64>,
    },
    Gripper(f64),
    DisableServos,
    /// It travels on so that its refusal is published and recorded.
    Invalid {
        response: ArmResponse,
        reason: String,
    },
}

/// Astrobee's result codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ArmResponse {
    Success = 1,
    Preempted = 0,
    InvalidCommand = -1,
    BadTiltValue = -2,
    BadPanValue = -3,
    BadGripperValue = -4,
    NotAllowed = -5,
    TiltFailed = -6,
    PanFailed = -7,
    GripperFailed = -8,
    CollisionAvoided = -10,
}

/// Astrobee's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArmState {
    Stowed = 2,
    Deployed = 3,
    Setting = 4,
    Panning = 5,
    Tilting = 6,
    StowingSetting = 7,
    StowingPanning = 8,
    StowingTilting = 9,
    DeployingPanning = 10,
    DeployingTilting = 11,
}

impl ArmState {
    pub fn name(self) -> String {
        capitals(self)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ArmReport {
    pub state: ArmState,
    /// Pan, tilt and gripper.
    pub values: [f64; 3],
    pub goal_id: Option<String>,
    /// New goals for servos, each with its axis.
    pub drives: Vec<(usize, DriveMode, f64)>,
    pub outcomes: Vec<Outcome>,
}

/// One joint's way to a value.
type Stroke = (ArmState, usize, f64);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ArmDriver {
    goal_id: Option<String>,
    strokes: VecDeque<Stroke>,
    /// Of the first of them; `None` until it has begun.
    elapsed_s: Option<f64>,
    /// Where it began and how long it is to take, if it is eased.
    easing: Option<(f64, f64)>,
    drives: Vec<(usize, DriveMode, f64)>,
    outcomes: Vec<Outcome>,
}

impl Arm {
    /// The joint's angle at a value of 0, and for each unit more.
    fn scale(&self, joint: usize, mechanism: &Mechanism) -> (f64, f64) {
        let [shut, open] = mechanism.linkage.axes[self.0[joint]]
            .limits
            .unwrap_or([0.0, 1.0]);
        [
            (0.0, 1_f64.to_radians()),
            (-90_f64.to_radians(), 1_f64.to_radians()),
            (shut, (open - shut) / 100.0),
        ][joint]
    }

    fn values(&self, mechanism: &Mechanism, state: &BodyState) -> [f64; 3] {
        [PAN, TILT, GRIPPER].map(|joint| {
            let (zero, unit) = self.scale(joint, mechanism);
            (state.linkage.joints[self.0[joint]].position - zero) / unit
        })
    }
}

impl ArmAction {
    /// An invalid one in its place, if a value is out of range.
    pub fn checked(self) -> Self {
        let wanted = match self {
            Self::Move { pan, tilt } => [pan, tilt, None],
            Self::Gripper(percent) => [None, None, Some(percent)],
            _ => return self,
        };
        let responses = [
            ArmResponse::BadPanValue,
            ArmResponse::BadTiltValue,
            ArmResponse::BadGripperValue,
        ];
        let refusal = |joint: usize| {
            let [least, most] = RANGES[joint];
            let value = wanted[joint].filter(|value| !(least..=most).contains(value))?;
            let reason = format!(
                "the {} must be from {least} to {most}, got {value}",
                NAMES[joint]
            );
            Some(Self::Invalid {
                response: responses[joint],
                reason,
            })
        };
        (0..3).find_map(refusal).unwrap_or(self)
    }

    fn strokes(
        &self,
        [pan_now, tilt_now, gripper_now]: [f64; 3],
    ) -> Result<Vec<Stroke>, (ArmResponse, String)> {
        use ArmState::*;
        let collision = |cause: String| {
            Err((
                ArmResponse::CollisionAvoided,
                format!("the arm would strike the body: {cause}"),
            ))
        };
        let too_open = |tilt: f64| {
            collision(format!(
                "the gripper must be shut at a tilt over {MAX_OPEN_TILT}°, and the tilt is {tilt:.0}°"
            ))
        };
        match *self {
            Self::Stop | Self::DisableServos => Ok(Vec::new()),
            Self::Deploy => Ok(vec![
                (DeployingPanning, PAN, 0.0),
                (DeployingTilting, TILT, 0.0),
            ]),
            Self::Stow => Ok(vec![
                (StowingSetting, GRIPPER, 0.0),
                (StowingPanning, PAN, 0.0),
                (StowingTilting, TILT, STOWED_TILT),
            ]),
            Self::Gripper(percent) if percent > 0.0 && tilt_now > MAX_OPEN_TILT + CLOSE => {
                too_open(tilt_now)
            }
            Self::Gripper(percent) => Ok(vec![(Setting, GRIPPER, percent)]),
            Self::Move { pan, tilt } => {
                let end_tilt = tilt.unwrap_or(tilt_now - CLOSE);
                if end_tilt > MAX_PANNED_TILT
                    && pan.map_or(pan_now.abs() > TOLERANCE, |pan| pan != 0.0)
                {
                    return collision(format!(
                        "the pan must be 0 at a tilt over {MAX_PANNED_TILT}°, and the tilt is {end_tilt:.0}°"
                    ));
                } else if end_tilt > MAX_OPEN_TILT && gripper_now > TOLERANCE {
                    return too_open(end_tilt);
                }
                let mut strokes: Vec<Stroke> = [
                    pan.map(|pan| (Panning, PAN, pan)),
                    tilt.map(|tilt| (Tilting, TILT, tilt)),
                ]
                .into_iter()
                .flatten()
                .collect();
                // It pans first, unless it has yet to come out far enough for that.
                if tilt_now > MAX_PANNED_TILT + CLOSE && end_tilt <= MAX_PANNED_TILT {
                    strokes.reverse();
                }
                Ok(strokes)
            }
            Self::Invalid {
                response,
                ref reason,
            } => Err((response, reason.clone())),
        }
    }
}

impl ArmDriver {
    /// A goal that is refused leaves the present one alone. Any other pre-empts it.
    pub fn accept(&mut self, arm: &Arm, mechanism: &Mechanism, state: &BodyState, goal: &ArmGoal) {
        match goal
            .action
            .clone()
            .checked()
            .strokes(arm.values(mechanism, state))
        {
            Err((response, reason)) => self.outcomes.push(Outcome {
                goal_id: goal.id.clone(),
                response: response as i32,
                text: format!("Refused: {reason}"),
            }),
            Ok(strokes) => {
                self.halt(
                    arm,
                    state,
                    ArmResponse::Preempted,
                    "Pre-empted by a newer goal",
                );
                match goal.action {
                    ArmAction::Stop => self.drives.extend(arm.0.map(|axis| {
                        (
                            axis,
                            DriveMode::Position,
                            state.linkage.joints[axis].position,
                        )
                    })),
                    ArmAction::DisableServos => self
                        .drives
                        .extend(arm.0.map(|axis| (axis, DriveMode::Free, 0.0))),
                    _ => {}
                }
                (self.goal_id, self.strokes) = (Some(goal.id.clone()), strokes.into());
            }
        }
    }

    pub fn cancel(&mut self, arm: &Arm, state: &BodyState, goal_id: &str) {
        if self.goal_id.as_deref() == Some(goal_id) {
            self.halt(arm, state, ArmResponse::Preempted, "Cancelled");
        }
    }

    /// Cancels a goal whose sender has ended, and so wants no outcome.
    pub fn withdraw(&mut self, arm: &Arm, state: &BodyState, goal_id: &str) {
        self.cancel(arm, state, goal_id);
        self.outcomes.retain(|outcome| outcome.goal_id != goal_id);
    }

    /// `is_touching` is whether the robot touches anything.
    pub fn step(
        &mut self,
        arm: &Arm,
        mechanism: &Mechanism,
        state: &BodyState,
        is_touching: bool,
        step_s: f64,
    ) -> ArmReport {
        let values = arm.values(mechanism, state);
        while let Some(&(stage, joint, target)) = self.strokes.front() {
            let ((zero, unit), off) = (arm.scale(joint, mechanism), (values[joint] - target).abs());
            let elapsed_s = self.elapsed_s.map_or(0.0, |elapsed_s| elapsed_s + step_s);
            if self.elapsed_s.is_none() {
                self.easing = (is_touching && joint != GRIPPER)
                    .then(|| (values[joint], (6.0 * off / PERCHED_DEG_S2).sqrt()));
            }
            let (from, easing_s) = self.easing.unwrap_or((target, 0.0));
            if elapsed_s < easing_s + step_s {
                let value = if elapsed_s < easing_s {
                    from + (target - from) * smooth_step(elapsed_s / easing_s)
                } else {
                    target
                };
                self.drives
                    .push((arm.0[joint], DriveMode::Position, zero + unit * value));
            }
            let late_s = elapsed_s - easing_s;
            let has_stalled =
                late_s > 1.0 && state.linkage.joints[arm.0[joint]].velocity.abs() < STALLED_RAD_S;
            // A gripper that is stopped by what it closes on has done its work, and goes on squeezing.
            let has_grasped =
                stage == ArmState::Setting && values[joint] > target && has_stalled && is_touching;
            if late_s >= 0.0 && off < CLOSE
                || off < TOLERANCE && (has_stalled || late_s > TIMEOUT_S)
                || has_grasped
            {
                self.strokes.pop_front();
                self.elapsed_s = None;
            } else if late_s > TIMEOUT_S {
                let response = [
                    ArmResponse::PanFailed,
                    ArmResponse::TiltFailed,
                    ArmResponse::GripperFailed,
                ][joint];
                self.halt(
                    arm,
                    state,
                    response,
                    &format!(
                        "After {TIMEOUT_S} s the {} is {:.1}, not {target}",
                        NAMES[joint], values[joint]
                    ),
                );
            } else {
                self.elapsed_s = Some(elapsed_s);
                break;
            }
        }
        if self.strokes.is_empty() {
            self.halt(arm, state, ArmResponse::Success, "Successful");
        }
        let at_rest = if values[TILT] > STOWED_TILT - TOLERANCE {
            ArmState::Stowed
        } else {
            ArmState::Deployed
        };
        ArmReport {
            state: self.strokes.front().map_or(at_rest, |stroke| stroke.0),
            values,
            goal_id: self.goal_id.clone(),
            drives: std::mem::take(&mut self.drives),
            outcomes: std::mem::take(&mut self.outcomes),
        }
    }

    /// Ends the goal, and holds a joint that is on its way where it is.
    fn halt(&mut self, arm: &Arm, state: &BodyState, response: ArmResponse, text: &str) {
        let moving = self
            .strokes
            .drain(..)
            .next()
            .filter(|_| self.elapsed_s.take().is_some())
            .map(|stroke| arm.0[stroke.1]);
        self.drives.extend(moving.map(|axis| {
            (
                axis,
                DriveMode::Position,
                state.linkage.joints[axis].position,
            )
        }));
        self.outcomes
            .extend(self.goal_id.take().map(|goal_id| Outcome {
                goal_id,
                response: response as i32,
                text: text.into(),
            }));
    }
}
