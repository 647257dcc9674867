//! What a robot can be asked to do.

use crate::{ArmAction, MotionResponse, MoveOptions, PerchAction, Planner, Segment, setpoint};
use lodestone_physics::{Pose, Quat, Vec3, heading};
use serde::{Deserialize, Serialize};

/// A motion goal: a request to move, to stop or to run a plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MotionGoal {
    /// The id that the sender chose, to match the goal with its progress and its outcome.
    pub id: String,
    /// The name of the flight mode to fly in. `None` keeps the present one.
    pub mode: Option<String>,
    /// What the robot is to do.
    pub action: MotionAction,
    /// How the robot is to fly. `None` takes the robot's parameters.
    pub options: Option<MoveOptions>,
}

/// What a motion goal asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MotionAction {
    /// Come to rest and hold that pose.
    Stop,
    /// Shut the nozzles and drift.
    Idle,
    /// Bring the impellers to the mode's speed.
    Prep,
    /// Fly through these waypoints, coming to rest at each.
    Move(Vec<Waypoint>),
    /// A request that could not be understood. It travels on so that its refusal is published and
    /// recorded.
    Invalid {
        /// The result code of the refusal.
        response: MotionResponse,
        /// The reason for the refusal.
        reason: String,
    },
    /// Fly through poses that are given in the robot's frame, as it is when the goal arrives.
    MoveFromHere(Vec<Pose>),
    /// Run a plan, step by step.
    Exec(Vec<PlanStep>),
    /// Fly through poses, with each leg lasting at least from one pose's stamp to the next. The
    /// first leg counts from the goal's arrival.
    StampedMove {
        /// The poses to fly through.
        poses: Vec<StampedPose>,
        /// Whether the poses are in the robot's frame, as it is when the goal arrives.
        from_here: bool,
    },
}

/// A pose with the earliest time at which to reach it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StampedPose {
    /// The pose to reach.
    pub pose: Pose,
    /// The stamp, in simulated time.
    pub stamp_s: f64,
}

/// One step of a plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlanStep {
    /// Be at this waypoint, by flying to it if need be.
    Station(Waypoint),
    /// Follow these timed setpoints.
    Segment(Segment),
    /// Wait for this many seconds.
    Wait(f64),
    /// Dock or undock.
    Dock(DockAction),
    /// Perch on a handrail, or leave it.
    Perch(PerchAction),
    /// Move the perching arm.
    Arm(ArmAction),
    /// Stop the impellers, and drift until the plan flies again.
    Idle,
    /// Let the filter find the IMU's biases afresh.
    EstimateBias,
    /// Change one of the options for the rest of the plan.
    Set(PlanSetting),
}

/// A change to one of the [`MoveOptions`], for the rest of a plan.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlanSetting {
    /// Sets [`MoveOptions::validate`].
    Validate(bool),
    /// Sets [`MoveOptions::check_collisions`].
    CheckCollisions(bool),
    /// Sets [`MoveOptions::face_forward`].
    FaceForward(bool),
    /// Sets [`MoveOptions::planner`].
    Planner(Planner),
}

/// What the dock behaviour can be asked to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DockAction {
    /// Fly into a berth, and stop the impellers.
    Dock {
        /// The number of the berth.
        berth: u8,
        /// Whether the robot may start far from the approach pose. NASA calls this `return_dock`.
        from_afar: bool,
    },
    /// Leave the berth for its approach pose.
    Undock,
}

/// A pose to fly to, of which any part may be left as it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    /// The position in the world. A coordinate that is left out stays as it is.
    pub position_m: [Option<f64>; 3],
    /// The attitude to have there.
    pub attitude: Attitude,
}

/// The attitude that a waypoint asks for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attitude {
    /// Keep the present attitude.
    Keep,
    /// Turn to this heading, in radians about world z, and keep the tilt.
    Heading(f64),
    /// Turn to this attitude in the world.
    Absolute(Quat),
}

/// A coordinate is not a number, or is too large to be meant.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error(
    "a position must be a number within ±{} m, got {value}",
    Waypoint::MAX_COORDINATE_M
)]
pub struct BadCoordinate {
    /// The coordinate that was given.
    pub value: f64,
}

impl MotionAction {
    /// Returns whether the action takes the robot somewhere.
    pub(crate) fn is_travel(&self) -> bool {
        match self {
            Self::Move(_) | Self::MoveFromHere(_) | Self::StampedMove { .. } | Self::Exec(_) => {
                true
            }
            Self::Stop | Self::Idle | Self::Prep | Self::Invalid { .. } => false,
        }
    }
}

impl MotionGoal {
    /// Returns a goal in the present flight mode, with the robot's default options.
    pub fn new(id: &str, action: MotionAction) -> Self {
        Self {
            id: id.into(),
            mode: None,
            action,
            options: None,
        }
    }

    /// Returns this goal with no stamps on its poses. A client that repeats a goal may stamp it
    /// anew each time.
    pub fn unstamped(&self) -> Self {
        let MotionAction::StampedMove { poses, from_here } = &self.action else {
            return self.clone();
        };
        let poses = poses.iter().map(|stamped| stamped.pose);
        let action = if *from_here {
            MotionAction::MoveFromHere(poses.collect())
        } else {
            MotionAction::Move(poses.map(Waypoint::from).collect())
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
    /// Returns whether the pilot can carry out this step alone.
    pub fn is_flight(&self) -> bool {
        matches!(self, Self::Station(_) | Self::Segment(_) | Self::Wait(_))
    }
}

impl PlanSetting {
    /// Makes this change to `options`.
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
    /// The greatest size of a coordinate. Any more is surely a mistake.
    pub const MAX_COORDINATE_M: f64 = setpoint::MAX_COORDINATE_M;

    /// Returns `value` if it can be a coordinate of a position.
    pub fn check_coordinate(value: f64) -> Result<f64, BadCoordinate> {
        if setpoint::is_in_bounds(value) {
            Ok(value)
        } else {
            Err(BadCoordinate { value })
        }
    }

    /// Returns the pose that this waypoint means for a robot whose pose is `from`.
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
