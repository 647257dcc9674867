//! Why a run fails, and why a request to a standard service is refused.

use lodestone_lockstep::RecordingError;
use lodestone_lockstep::wire::RemoteError;
use r2r::simulation_interfaces::msg::Result as ResultMessage;
use std::error::Error;

/// Why a run of the `dynamics` node cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum RunFailure {
    /// The plant could not be built or advanced.
    #[error(transparent)]
    Engine(Box<dyn Error>),
    /// A participant could not answer a tick.
    #[error(transparent)]
    Participant(#[from] RemoteError),
    /// The bag could not be written.
    #[error(transparent)]
    Recording(#[from] RecordingError),
    /// The run that `--force` replaces could not be removed.
    #[error(transparent)]
    EarlierRun(Box<dyn Error>),
    /// The graph has an older simulation.
    #[error(
        "another simulation is running on this ROS graph; stop it, or choose another ROS_DOMAIN_ID"
    )]
    OtherSimulation,
    /// The run that should follow a reset could not be started.
    #[error("cannot reset: {0}")]
    Reset(Box<dyn Error>),
}

impl RunFailure {
    /// Wraps an error of the plant.
    pub fn engine(cause: impl Into<Box<dyn Error>>) -> Self {
        Self::Engine(cause.into())
    }
}

/// The result codes of `simulation_interfaces`. Those above 100 belong to one service each.
pub mod code {
    /// The simulator does not support the feature.
    pub const UNSUPPORTED: u8 = 0;
    /// The request succeeded.
    pub const OK: u8 = 1;
    /// No entity matches the request.
    pub const NOT_FOUND: u8 = 2;
    /// The operation failed.
    pub const FAILED: u8 = 4;
    /// `SetSimulationState` asked for the state that the simulation is in.
    pub const ALREADY_IN_TARGET_STATE: u8 = 101;
    /// `SetSimulationState` asked for a state that cannot follow the present one.
    pub const INCORRECT_TRANSITION: u8 = 103;
    /// `SetEntityState` gave an invalid pose.
    pub const BAD_STATE_POSE: u8 = 101;
    /// `SpawnEntity` gave a name that is taken.
    pub const NAME_NOT_UNIQUE: u8 = 101;
    /// `SpawnEntity` gave an invalid name.
    pub const NAME_INVALID: u8 = 102;
    /// `SpawnEntity` gave a resource in a format that is not supported.
    pub const UNSUPPORTED_FORMAT: u8 = 103;
    /// `SpawnEntity` gave no resource.
    pub const NO_RESOURCE: u8 = 104;
    /// `SpawnEntity` gave an invalid namespace.
    pub const NAMESPACE_INVALID: u8 = 105;
    /// `SpawnEntity` gave a resource that cannot be parsed.
    pub const RESOURCE_PARSE_ERROR: u8 = 106;
    /// `SpawnEntity` gave a model whose collision mesh was not found.
    pub const MISSING_ASSETS: u8 = 107;
    /// `SpawnEntity` gave an invalid pose.
    pub const BAD_SPAWN_POSE: u8 = 109;
}

/// A refusal by a service of `simulation_interfaces`, in the form that the standard gives it.
#[derive(Clone, Debug)]
pub struct ServiceError {
    code: u8,
    message: String,
}

impl ServiceError {
    /// Makes a refusal with one of the codes in [`code`].
    pub fn new(code: u8, cause: impl ToString) -> Self {
        let message = cause.to_string();
        Self { code, message }
    }

    /// Makes a refusal that has no more specific code.
    pub fn failed(cause: impl ToString) -> Self {
        Self::new(code::FAILED, cause)
    }
}

/// Returns the `result` field of a response.
pub fn result_message<T>(result: &Result<T, ServiceError>) -> ResultMessage {
    let error = result.as_ref().err();
    ResultMessage {
        result: error.map_or(code::OK, |error| error.code),
        error_message: error.map_or(String::new(), |error| error.message.replace('\0', " ")),
    }
}
