//! What a robot can be asked to do.

use crate::{ArmAction, MoveOptions, Planner, Response, Segment, setpoint};
use lodestone_physics::{Pose, Quat, Vec3, heading};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    /// Chosen by the sender, to match the goal with its progress and outcome.
    pub id: String,
    /// `None` keeps the present flight mode.
    pub mode: Option<String>,
    pub action: Action,
    /// `None` takes the robot's parameters.
    #[serde(default)]
    pub options: Option<MoveOptions>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Come to rest and hold that pose.
    Stop,
    /// Shut the nozzles and drift.
    Idle,
    /// Bring the impellers to the mode's speed.
    Prep,
    Move(Vec<Waypoint>),
    /// A request that could not be understood. It travels on so that its refusal is published and recorded.
    Invalid {
        response: Response,
        reason: String,
    },
    /// Through poses that are given in the robot's own frame, as it is when the goal arrives.
    MoveFromHere(Vec<Pose>),
    Exec(Vec<PlanStep>),
    /// A move whose legs each last at least from one pose's stamp to the next. The first counts from the goal's arrival.
    StampedMove {
        poses: Vec<StampedPose>,
        /// The poses are in the robot's own frame, as for `MoveFromHere`.
        from_here: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StampedPose {
    pub pose: Pose,
    /// In simulated time.
    pub stamp_s: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlanStep {
    /// Be there, by flying to it if need be.
    Station(Waypoint),
    Segment(Segment),
    /// In seconds.
    Wait(f64),
    Dock(DockAction),
    Arm(ArmAction),
    /// Stop the impellers, and drift until the plan flies again.
    Idle,
    /// Let the filter find the IMU's biases afresh.
    EstimateBias,
    Set(PlanSetting),
}

/// A change to one of the [`MoveOptions`], for the rest of a plan.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlanSetting {
    Validate(bool),
    CheckCollisions(bool),
    FaceForward(bool),
    Planner(Planner),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DockAction {
    Dock { berth: u8, from_afar: bool },
    Undock,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    /// In the world. A coordinate left out stays as it is.
    pub position_m: [Option<f64>; 3],
    pub attitude: Attitude,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attitude {
    Keep,
    /// Radians about world z. Tilt is kept.
    Heading(f64),
    Absolute(Quat),
}

impl Goal {
    /// In the present flight mode, and with the robot's own options.
    pub fn new(id: &str, action: Action) -> Self {
        Self {
            id: id.into(),
            mode: None,
            action,
            options: None,
        }
    }

    /// The same goal with no stamps on its poses. A client that repeats a goal may stamp it anew each time.
    pub fn unstamped(&self) -> Self {
        let Action::StampedMove { poses, from_here } = &self.action else {
            return self.clone();
        };
        let poses = poses.iter().map(|stamped| stamped.pose);
        let action = if *from_here {
            Action::MoveFromHere(poses.collect())
        } else {
            Action::Move(poses.map(Waypoint::from).collect())
        };
        Self {
            id: self.id.clone(),
            mode: self.mode.clone(),
            action,
            options: self.options,
        }
    }
}

impl PlanStep {
    /// Whether the pilot alone carries it out.
    pub fn is_flight(&self) -> bool {
        matches!(self, Self::Station(_) | Self::Segment(_) | Self::Wait(_))
    }
}

impl PlanSetting {
    pub(crate) fn apply(self, options: &mut MoveOptions) {
        match self {
            Self::Validate(validate) => options.validate = validate,
            Self::CheckCollisions(check_collisions) => options.check_collisions = check_collisions,
            Self::FaceForward(face_forward) => options.face_forward = face_forward,
            Self::Planner(planner) => options.planner = planner,
        }
    }
}

impl From<Pose> for Waypoint {
    fn from(pose: Pose) -> Self {
        Self {
            position_m: <[f64; 3]>::from(pose.translation.vector).map(Some),
            attitude: Attitude::Absolute(pose.rotation),
        }
    }
}

impl Waypoint {
    pub const MAX_COORDINATE_M: f64 = setpoint::MAX_COORDINATE_M;

    pub fn check_coordinate(value: f64) -> Result<f64, String> {
        if setpoint::is_in_bounds(value) {
            Ok(value)
        } else {
            Err(format!(
                "a position must be a number within ±{} m, got {value}",
                Self::MAX_COORDINATE_M
            ))
        }
    }

    pub fn resolve(&self, from: &Pose) -> Pose {
        let position =
            Vec3::from_fn(|axis, _| self.position_m[axis].unwrap_or(from.translation.vector[axis]));
        let rotation = match self.attitude {
            Attitude::Keep => from.rotation,
            Attitude::Heading(yaw) => {
                Quat::new(Vec3::z() * (yaw - heading(&from.rotation))) * from.rotation
            }
            Attitude::Absolute(rotation) => rotation,
        };
        Pose::from_parts(position.into(), rotation)
    }
}
