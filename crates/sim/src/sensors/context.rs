//! What a sensor can see when it is sampled.

use super::SensorError;
use crate::Answers;
use lodestone_model::World;
use lodestone_physics::contact::Mount;
use lodestone_physics::orbit::WorldFrame;
use lodestone_physics::step::StepReport;
use lodestone_physics::{BodyId, BodyState, LinkState, Vec3};

/// What all sensors that are sampled together have in common.
pub(crate) struct SensorInputs<'a> {
    /// The world that the sensors are in.
    pub world: &'a World,
    /// The frame that the states are in.
    pub frame: WorldFrame,
    /// The index of the tick that the readings are for.
    pub tick: u64,
    /// The length of a step.
    pub step_s: f64,
    /// The state of each body in that tick.
    pub states: &'a [BodyState],
    /// The contacts of the step that led to that tick.
    pub contacts: &'a StepReport,
    /// The answers under which that step was made, if the sensors have seen it.
    pub answers: Option<&'a Answers>,
    /// Returns the force on a body's root link that turned with it in that step, in its axes.
    pub thrust_n: &'a dyn Fn(BodyId) -> Vec3,
    /// Returns the magnetic field at a point on a body, or the body in whose coil the point lies.
    pub field_t: &'a dyn Fn(BodyId, Vec3) -> Result<Vec3, BodyId>,
}

/// The world as one sensor finds it at the end of a step. States and vectors are in world axes.
pub struct SensorContext<'a> {
    pub(super) inputs: &'a SensorInputs<'a>,
    pub(super) name: &'a str,
    pub(super) body: BodyId,
    pub(super) mount: &'a Mount,
    /// The state of the sensor's link at the start of the step.
    pub(super) link_before: &'a LinkState,
    /// The state of the sensor's link at the end of the step.
    pub(super) link_after: &'a LinkState,
}

impl<'a> SensorContext<'a> {
    /// Returns the world, which holds all that is constant from tick to tick.
    pub fn world(&self) -> &'a World {
        self.inputs.world
    }

    /// Returns how the world's axes differ from inertial ones, by gravity or by an orbit. An
    /// inertial sensor must take that into account.
    pub fn frame(&self) -> &'a WorldFrame {
        &self.inputs.frame
    }

    /// Returns the index of the tick that the step led to.
    pub fn tick(&self) -> u64 {
        self.inputs.tick
    }

    /// Returns the simulated time at the end of the step.
    pub fn time_s(&self) -> f64 {
        self.world().time_s(self.tick())
    }

    /// Returns the length of the step, which is one tick whatever the sensor's rate.
    pub fn step_s(&self) -> f64 {
        self.inputs.step_s
    }

    /// Returns the body that carries the sensor.
    pub fn body(&self) -> BodyId {
        self.body
    }

    /// Returns the pose and the velocities of the sensor's frame at the end of the step.
    pub fn state(&self) -> LinkState {
        self.link_after.attached_frame(&self.mount.link_from_frame)
    }

    /// Returns the pose and the velocities of the sensor's frame at the start of the step.
    pub fn state_before(&self) -> LinkState {
        self.link_before.attached_frame(&self.mount.link_from_frame)
    }

    /// Returns the state of every body at the end of the step, indexed by [`BodyId`].
    pub fn body_states(&self) -> &'a [BodyState] {
        self.inputs.states
    }

    /// Returns what touched and what was latched in the step.
    pub fn contacts(&self) -> &'a StepReport {
        self.inputs.contacts
    }

    /// Returns the magnetic field at a point of the world: the environment's, and that of every
    /// magnet and coil. Each coil has its mean current over the step, so AC averages out.
    pub fn magnetic_field_t(&self, point_m: Vec3) -> Result<Vec3, SensorError> {
        let bodies = &self.world().bodies;
        (self.inputs.field_t)(self.body, point_m).map_err(|source_body| {
            SensorError::InsideMagneticSource {
                sensor: self.name.into(),
                body: bodies[self.body].name.clone(),
                source_body: bodies[source_body].name.clone(),
            }
        })
    }
}
