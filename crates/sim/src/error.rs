//! Why a simulation refuses a command, or cannot go on.

use crate::dynamics::{FacilityError, PlantError};
use crate::{EmffError, ForceError, SensorError};
use lodestone_model::{World, WorldError};
use lodestone_physics::magnetics::SingularPose;
use lodestone_physics::magnetics::circuit::Overcoupled;
use lodestone_physics::step::StepError;

/// Why a simulation cannot go on. It stays at the tick in which this happened.
#[derive(Debug, thiserror::Error)]
pub enum SimError {
    /// The world refused a command of the scenario's script.
    #[error("script: {0}")]
    Script(WorldError),
    /// The world refused a command that one of the scenario's states gives on entry.
    #[error("states: {0}")]
    StateCommand(WorldError),
    /// The named body's state is no longer finite.
    #[error(
        "the motion of {0} diverged: its loads are too great for its inertia, or its steps too long"
    )]
    Diverged(String),
    /// The named body's orbit has reached the ground.
    #[error("{0} has fallen to the Earth")]
    FellToEarth(String),
    /// The contact of two bodies needs more sub-steps than a tick may have.
    #[error(
        "the contact of {} and {} needs more than contact.max_substeps ({max_substeps}) in one \
         tick; raise that, shorten tick_s, lower the material's stiffness, or give it more damping \
         if it rings", bodies[0], bodies[1]
    )]
    ContactTooStiff {
        bodies: [String; 2],
        max_substeps: u32,
    },
    /// Two bodies overlap too far for contact to push them apart the right way.
    #[error(
        "{} and {} have sunk so far into each other that they would pass through; give them a \
         stiffer material", .0[0], .0[1]
    )]
    ContactTooDeep([String; 2]),
    /// Coils of two bodies have come where their force has no value.
    #[error("the coils of {} and {}: {cause}", bodies[0], bodies[1])]
    CoilsIntersect {
        bodies: [String; 2],
        cause: SingularPose,
    },
    /// The magnetic loads between two bodies, or on one that is named twice, change too fast.
    #[error(
        "the magnetic loads {} need more than contact.max_substeps in one tick; raise that, or \
         shorten tick_s", on_or_between(.0)
    )]
    MagneticTooFast([String; 2]),
    /// The coils' mutual inductances are too great for their self-inductances.
    #[error("{}", Overcoupled)]
    Overcoupled,
    /// A force that joins several links needs more sub-steps than a tick may have.
    #[error("a force model needs more than contact.max_substeps in one tick")]
    CouplingTooStiff,
    /// A body that is no robot was asked to answer as one.
    #[error(transparent)]
    NoFlightSoftware(#[from] crate::participants::NoFlightSoftware),
    /// A force model failed.
    #[error(transparent)]
    Force(#[from] ForceError),
    /// A sensor could not be sampled.
    #[error(transparent)]
    Sensor(#[from] SensorError),
    /// The coils' currents or loads could not be found.
    #[error(transparent)]
    Emff(#[from] EmffError),
    /// The test facility stopped the run.
    #[error(transparent)]
    Facility(#[from] FacilityError),
}

fn on_or_between([first, second]: &[String; 2]) -> String {
    if first == second {
        format!("on {first}")
    } else {
        format!("between {first} and {second}")
    }
}

impl SimError {
    /// Names the bodies that the plant's error refers to by id.
    pub(crate) fn from_plant(error: PlantError, world: &World) -> Self {
        let name = |body: lodestone_physics::BodyId| world.bodies[body].name.clone();
        let error = match error {
            PlantError::Step(error) => error,
            PlantError::Force(error) => return error.into(),
        };
        match error {
            StepError::Diverged { body } => Self::Diverged(name(body)),
            StepError::TooStiff { bodies } => Self::ContactTooStiff {
                bodies: bodies.map(name),
                max_substeps: world.settings.contact.max_substeps,
            },
            StepError::TooDeep { bodies } => Self::ContactTooDeep(bodies.map(name)),
            StepError::CoilsIntersect { bodies } => Self::CoilsIntersect {
                bodies: bodies.map(name),
                cause: world.settings.emff.model.singularity(),
            },
            StepError::MagneticTooFast { bodies } => Self::MagneticTooFast(bodies.map(name)),
            StepError::CouplingTooStiff { .. } => Self::CouplingTooStiff,
            StepError::Overcoupled => Self::Overcoupled,
        }
    }
}
