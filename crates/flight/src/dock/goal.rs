//! What the dock's behaviour is asked, and what it tells. Names and numbers are Astrobee's.

use crate::names::capitals;
use crate::{DockAction, Outcome};
use lodestone_physics::{Pose, Vec3};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DockGoal {
    pub id: String,
    pub action: DockAction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DockResponse {
    Cancelled = 5,
    AlreadyDocked = 4,
    AlreadyUndocked = 3,
    Undocked = 2,
    Docked = 1,
    Preempted = 0,
    InvalidCommand = -1,
    InvalidBerth = -2,
    NotInUndockedState = -3,
    SwitchToMlFailed = -5,
    PrepDisableFailed = -8,
    PrepEnableFailed = -9,
    MotionApproachFailed = -10,
    MotionCompleteFailed = -11,
    MotionAttachedFailed = -12,
    EpsUndockFailed = -13,
    TooFarAwayFromApproach = -15,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DockState {
    RecoverySwitchingToMlLoc = 15,
    RecoveryMovingToApproachPose = 14,
    DockingSwitchingToMlLoc = 7,
    DockingMovingToApproachPose = 6,
    DockingSwitchingToArLoc = 5,
    DockingMovingToCompletePose = 4,
    DockingCheckingAttached = 3,
    DockingWaitingForSpinDown = 2,
    DockingSwitchingToNoLoc = 1,
    Docked = 0,
    UndockingSwitchingToMlLoc = -1,
    UndockingWaitingForSpinUp = -2,
    UndockingMovingToApproachPose = -3,
    Undocked = -4,
}

impl DockState {
    pub fn name(self) -> String {
        capitals(self)
    }
}

/// One that this robot's port fits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Berth {
    pub number: u8,
    /// Of the dock, and of the latch there.
    pub names: [String; 2],
    /// The robot's pose when it is docked, and the way out, in the world.
    pub complete: Pose,
    pub outward: Vec3,
    /// The name of another body that it holds.
    pub guest: Option<String>,
}

/// What the robot knows of docks in one tick.
pub struct DockSite<'a> {
    /// The berth that holds it.
    pub held_at: Option<u8>,
    /// They cost something to list, and are seldom needed.
    pub berths: &'a dyn Fn() -> Vec<Berth>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DockReport {
    pub state: DockState,
    /// In the tick before. In the robot's first there is none.
    pub was: Option<DockState>,
    pub goal_id: Option<String>,
    /// Of its own goals. A plan's is among the pilot's.
    pub outcomes: Vec<Outcome>,
    /// Latches that are to let go, each by its body and its name.
    pub releases: Vec<[String; 2]>,
}

impl Berth {
    pub(super) fn pose_at(&self, out_m: f64) -> Pose {
        Pose::from(self.outward * out_m) * self.complete
    }
}
