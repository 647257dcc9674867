//! One body, with everything that its files said resolved.

use lodestone_flight::Vehicle;
use lodestone_physics::magnetics::Coil;
use lodestone_physics::{BodyState, LinkId, Mechanism, Pose};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Body {
    /// Also its ROS namespace.
    pub name: String,
    pub mechanism: Mechanism,
    /// The URDF's links, the root first. A simple shape has none.
    pub frames: Vec<Frame>,
    pub coils: Vec<MountedCoil>,
    /// Only a body that has fans and is free to move is a robot.
    pub vehicle: Option<Vehicle>,
    /// `None` means the default material.
    pub material: Option<String>,
    pub collide: bool,
    /// Drag coefficient times area.
    pub drag_area_m2: f64,
    pub start: Start,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub name: String,
    pub link: LinkId,
    pub link_from_frame: Pose,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MountedCoil {
    pub link: LinkId,
    /// In the link's frame.
    pub coil: Coil,
}

/// How a body enters the simulation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub state: BodyState,
    pub coil_current_a: Vec<f64>,
    pub flight_mode: String,
    /// Whether a robot holds its pose, or drifts.
    pub holding: bool,
}

impl Body {
    /// The coils in the world, after coasting from `state` for `ahead_s`.
    pub fn placed_coils(&self, state: &BodyState, ahead_s: f64) -> impl Iterator<Item = Coil> {
        let place = move |mounted: &MountedCoil| {
            mounted.coil.transformed(&self.mechanism.coasted_pose(state, mounted.link, ahead_s))
        };
        self.coils.iter().map(place)
    }
}
