//! Every change that comes from outside the physics.

use crate::{Body, JointGoal};
use lodestone_flight::Goal;
use lodestone_physics::Vec3;
use lodestone_physics::step::Axes;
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
