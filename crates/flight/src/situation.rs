//! What a robot knows of itself and its surroundings in one tick.

use crate::{Confidence, Hardware, Map, Vehicle};
use lodestone_physics::contact::Bounds;
use lodestone_physics::{BodyState, MassProperties, Vec3};
use serde::{Deserialize, Serialize};

/// What the range sensor has found along the way that the robot is going.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Echo {
    /// How far the robot can go, and in which direction of the world, before it touches.
    pub range_m: f64,
    pub direction: Vec3,
    pub bounds: Bounds,
    /// Those make themselves known, and move on, so they are not remembered.
    pub is_robot: bool,
}

/// All that the pilot knows in one tick.
pub struct Situation<'a> {
    pub vehicle: &'a Vehicle,
    /// Of the whole vehicle as it stands.
    pub mass: MassProperties,
    /// As it is estimated.
    pub state: &'a BodyState,
    pub confidence: Confidence,
    pub time_s: f64,
    pub step_s: f64,
    pub is_planar: bool,
    pub senses_range: bool,
    pub echo: Option<Echo>,
    /// Whether it is this robot's turn to plan. Robots take turns, so that each knows the routes of those before it.
    pub may_plan: &'a dyn Fn() -> bool,
    /// It costs something to draw, and is seldom needed.
    pub map: &'a dyn Fn() -> Map<'a>,
}

impl Situation<'_> {
    pub(crate) fn hardware<'a>(&'a self, stuck: &'a [Option<f64>]) -> Hardware<'a> {
        Hardware {
            propulsion: self.vehicle.propulsion(),
            state: &self.state.fans,
            stuck,
        }
    }
}
