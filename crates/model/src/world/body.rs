//! One body, with everything that its files said resolved.

use super::origin::SpawnOrigin;
use crate::{Visual, World};
use indexmap::IndexMap;
use lodestone_flight::{Imu, Manipulator, Vehicle};
use lodestone_input::unknown;
use lodestone_physics::contact::Material;
use lodestone_physics::magnetics::circuit::Circuit;
use lodestone_physics::magnetics::{Coil, Drive};
use lodestone_physics::{BodyId, BodyState, LinkId, Mechanism, Pose, Vec3, Wheel};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Body {
    /// Also its ROS namespace.
    pub name: String,
    pub mechanism: Mechanism,
    /// The URDF's links, the root first. A simple shape has one, called `body`.
    pub frames: Vec<Frame>,
    pub coils: Vec<MountedCoil>,
    pub devices: Devices,
    /// Only a body that has fans or thrusters and is free to move is a robot.
    pub vehicle: Option<Vehicle>,
    /// `None` means the default material.
    pub material: Option<String>,
    pub surfaces: Surfaces,
    pub collide: bool,
    /// Drag coefficient times area.
    pub drag_area_m2: f64,
    pub start: Start,
    /// Only its name and its place among the bodies are left.
    pub is_deleted: bool,
    /// The shapes that its URDF gives to be drawn.
    pub visuals: Vec<Visual>,
    /// Only in the command that spawns it from outside.
    pub origin: Option<Box<SpawnOrigin>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub name: String,
    pub link: LinkId,
    pub link_from_frame: Pose,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MountedCoil {
    pub link: LinkId,
    /// In the link's frame.
    pub coil: Coil,
    /// RMS, for AC.
    pub max_current_a: Option<f64>,
    pub circuit: Option<Circuit>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Surfaces {
    /// The materials of its surfaces from 1 on. Surface 0 has the body's.
    pub further: Vec<String>,
    /// Those that its model defines. A scenario's of the same name take their place.
    pub materials: IndexMap<String, Material>,
}

/// What any body may carry, robot or not.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Devices {
    /// Each is a coil at one ampere, in its link's frame.
    pub magnets: Vec<(LinkId, Coil)>,
    pub wheels: Vec<Wheel>,
    pub magnetometer: Option<Magnetometer>,
    pub battery: Option<Battery>,
    pub manipulator: Option<Manipulator>,
    /// Of a body that is no robot. [`Body::imu`] gives that of any body.
    pub imu: Option<Imu>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Magnetometer {
    pub root_from_sensor: Pose,
    /// The standard deviation of a reading, on each axis.
    pub noise_t: f64,
}

/// It feeds the body's coils, and takes what their loads receive.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Battery {
    pub capacity_j: f64,
    /// At the start.
    pub charge_j: f64,
}

/// How a body enters the simulation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub state: BodyState,
    /// The part of its attitude that was given so.
    pub rpy_deg: Vec3,
    pub coil_current_a: Vec<f64>,
    /// Unless it is empty, it takes the place of those.
    pub coil_drive: Vec<Drive>,
    pub flight_mode: String,
    /// Whether a robot holds its pose, or drifts.
    pub holding: bool,
}

impl Start {
    pub fn drives(&self) -> Vec<Drive> {
        if self.coil_drive.is_empty() {
            self.coil_current_a.iter().copied().map(Drive::dc).collect()
        } else {
            self.coil_drive.clone()
        }
    }
}

impl World {
    /// Only robots have one, and only in a world with `range_sensing`.
    pub fn has_range_sensor(&self, body: BodyId) -> bool {
        self.settings.environment.range_sensing && self.bodies[body].vehicle.is_some()
    }
}

impl Body {
    /// Every robot has one, and so has any other body that was given one.
    pub fn imu(&self) -> Option<Imu> {
        match &self.vehicle {
            Some(vehicle) => Some(Imu {
                root_from_sensor: vehicle.body_from_imu,
                sensors: vehicle.params.sensors,
            }),
            None => self.devices.imu,
        }
    }

    /// Of its impellers and wheels, in the root link's axes.
    pub fn rotor_momentum(&self, state: &BodyState) -> Vec3 {
        let of_fans = self
            .vehicle
            .as_ref()
            .map(|vehicle| vehicle.fans.spin_momentum(&state.fans));
        of_fans.unwrap_or_default() + Wheel::momentum(&self.devices.wheels, &state.wheels)
    }

    /// What stands in for it once it is deleted: nothing acts on that, and it acts on nothing.
    pub fn remains(&self) -> Self {
        let state = BodyState {
            pose: self.start.state.pose,
            ..BodyState::default()
        };
        Self {
            name: self.name.clone(),
            mechanism: Mechanism::rigid(Default::default(), Vec::new(), true),
            frames: self.frames[..1].into(),
            coils: Vec::new(),
            devices: Devices::default(),
            vehicle: None,
            material: None,
            surfaces: Surfaces::default(),
            collide: false,
            drag_area_m2: 0.0,
            start: Start {
                state,
                rpy_deg: Vec3::zeros(),
                coil_current_a: Vec::new(),
                coil_drive: Vec::new(),
                flight_mode: String::new(),
                holding: false,
            },
            is_deleted: true,
            visuals: Vec::new(),
            origin: None,
        }
    }

    /// The coils in the world.
    pub fn placed_coils(&self, state: &BodyState) -> Vec<Coil> {
        let links = if self.coils.is_empty() {
            Vec::new()
        } else {
            self.mechanism.link_states(state)
        };
        self.coils
            .iter()
            .map(|mounted| mounted.coil.transformed(&links[mounted.link.0].pose))
            .collect()
    }

    /// No shape or coil reaches further from its origin. With joints there is no such bound.
    pub fn span_m(&self) -> f64 {
        let shapes = self.mechanism.root().colliders.iter();
        let shapes = shapes
            .map(|own| own.link_from_shape.translation.vector.norm() + own.shape.bounding_radius());
        let coils = self
            .coils
            .iter()
            .map(|own| own.coil.centre_m.norm() + own.coil.radius_m + own.coil.winding_radius_m);
        shapes.chain(coils).fold(
            if self.mechanism.links.len() > 1 {
                f64::INFINITY
            } else {
                0.0
            },
            f64::max,
        )
    }

    pub fn frame(&self, name: &str) -> Result<&Frame, String> {
        Ok(&self.frames[find_frame(&self.frames, name)?])
    }

    /// The frame that coincides with a link, by its place among the frames.
    pub fn own_frame(&self, link: LinkId) -> Option<usize> {
        self.frames.iter().position(|frame| frame.link == link)
    }

    /// A frame's name in `/tf`. The root's is always `<ns>/body`.
    pub fn frame_id(&self, frame: usize) -> String {
        let own_name = match self.frames[frame].name.as_str() {
            _ if frame == 0 => "body",
            "body" => "body_link",
            other => other,
        };
        [&self.name, "/", own_name].concat()
    }

    /// The index of one of its latches.
    pub fn latch(&self, name: &str) -> Result<usize, String> {
        let names = || {
            self.mechanism
                .fittings
                .latches
                .iter()
                .map(|own| own.name.as_str())
        };
        names()
            .position(|own| own == name)
            .ok_or_else(|| unknown("latch", name, names()))
    }

    /// The index of a joint's axis.
    pub fn axis(&self, name: &str) -> Result<usize, String> {
        find_axis(&self.mechanism, name)
    }
}

impl AsRef<Mechanism> for Body {
    fn as_ref(&self) -> &Mechanism {
        &self.mechanism
    }
}

pub fn find_frame(frames: &[Frame], name: &str) -> Result<usize, String> {
    let names = || frames.iter().map(|frame| frame.name.as_str());
    names()
        .position(|known| known == name)
        .ok_or_else(|| unknown("link", name, names()))
}

pub fn find_axis(mechanism: &Mechanism, name: &str) -> Result<usize, String> {
    let axes = mechanism.linkage.named_axes();
    let found = axes
        .clone()
        .find(|(_, axis)| axis.name == name)
        .map(|(index, _)| index);
    found.ok_or_else(|| unknown("joint", name, axes.map(|(_, axis)| axis.name.as_str())))
}
