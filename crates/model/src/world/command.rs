//! Every change that comes from outside the physics.

use crate::{Body, JointGoal};
use lodestone_flight::formation::FormationGoal;
use lodestone_flight::{ArmGoal, DockGoal, Goal, GuestInput, ManipulatorOrder};
use lodestone_physics::magnetics::Drive;
use lodestone_physics::step::Axes;
use lodestone_physics::{LinkState, MassProperties, Vec3, Wrench};
use serde::{Deserialize, Serialize};

/// Commands hold contents and never paths, so that a recorded one means the same anywhere.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Goal {
        body: String,
        goal: Goal,
    },
    Cancel {
        body: String,
        goal_id: String,
    },
    Current {
        body: String,
        amperes: Vec<f64>,
    },
    Joints {
        body: String,
        goals: Vec<JointGoal>,
    },
    Push(Push),
    Spawn(Box<Body>),
    /// Dotted paths, each with a value in YAML. All take effect or none does.
    Set(Vec<(String, String)>),
    Arm {
        body: String,
        goal: ArmGoal,
    },
    /// From a guest's own controller.
    Guide {
        body: String,
        input: GuestInput,
    },
    Upkeep {
        body: String,
        upkeep: Upkeep,
    },
    Fail {
        body: String,
        failure: Malfunction,
    },
    /// Puts a body's root link there at once.
    Place {
        body: String,
        root: LinkState,
    },
    Delete {
        body: String,
    },
    /// Puts every body back as it began.
    Restore,
    /// One for each coil. `Current` is the same for DC alone.
    Drive {
        body: String,
        drives: Vec<Drive>,
    },
    /// On each wheel, until changed.
    Wheels {
        body: String,
        torques_n_m: Vec<f64>,
    },
    Formation(FormationGoal),
    CancelFormation {
        goal_id: String,
    },
    Dock {
        body: String,
        goal: DockGoal,
    },
    Latch {
        body: String,
        latch: String,
        order: LatchOrder,
    },
    Manipulate {
        body: String,
        order: ManipulatorOrder,
    },
    /// What a facility's sensor reads, where the table is outside the simulation.
    Measured(Wrench),
    /// The lengths asked of a facility's legs, where the vehicles are outside it.
    Legs([f64; 6]),
}

#[derive(Clone, Debug)]
pub struct ScriptLine {
    pub tick: u64,
    pub command: Command,
    /// A goal that fails does not fail the run.
    pub may_fail: bool,
    /// False for one that came from the live graph of a run that is being repeated.
    pub scripted: bool,
}

impl Command {
    /// The name of the body that it is for, if there is one already.
    pub fn body(&self) -> Option<&str> {
        match self {
            Self::Goal { body, .. }
            | Self::Cancel { body, .. }
            | Self::Current { body, .. }
            | Self::Drive { body, .. }
            | Self::Wheels { body, .. }
            | Self::Joints { body, .. }
            | Self::Push(Push { body, .. })
            | Self::Arm { body, .. }
            | Self::Dock { body, .. }
            | Self::Latch { body, .. }
            | Self::Manipulate { body, .. }
            | Self::Guide { body, .. }
            | Self::Upkeep { body, .. }
            | Self::Fail { body, .. }
            | Self::Place { body, .. }
            | Self::Delete { body } => Some(body),
            Self::Spawn(_)
            | Self::Set(_)
            | Self::Restore
            | Self::Formation(_)
            | Self::CancelFormation { .. }
            | Self::Measured(_)
            | Self::Legs(_) => None,
        }
    }

    /// For a goal of a robot, its arm or a formation, which will have an outcome.
    pub fn goal_id(&self) -> Option<&str> {
        match self {
            Self::Goal {
                goal: Goal { id, .. },
                ..
            }
            | Self::Arm {
                goal: ArmGoal { id, .. },
                ..
            }
            | Self::Dock {
                goal: DockGoal { id, .. },
                ..
            }
            | Self::Formation(FormationGoal { id, .. }) => Some(id),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LatchOrder {
    Arm,
    /// It lets go and stops pulling, until it is armed or its `rearm_s` has passed.
    Release,
    /// The same, but only an order arms it again.
    Disable,
}

/// For a robot's flight software, and done at once.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Upkeep {
    EnableControl(bool),
    AssumeMass(MassProperties),
    UseFixes(bool),
    EstimateBias,
    ResetFilter,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Malfunction {
    /// Counted from 0, with thrusters after nozzles. It works again with no opening. The flight software may know of it.
    Stuck {
        nozzle: usize,
        opening: Option<f64>,
        is_known: bool,
    },
    LoseFix {
        for_s: f64,
    },
}

/// A load about the centre of mass of a body's root link, or about the origin of a link that is named.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Push {
    pub body: String,
    pub link: Option<String>,
    #[serde(default)]
    pub force_n: Vec3,
    #[serde(default)]
    pub torque_n_m: Vec3,
    #[serde(default)]
    pub axes: Axes,
    /// `None` lasts to the end of the run.
    pub for_s: Option<f64>,
}
