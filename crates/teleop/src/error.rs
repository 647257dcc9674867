//! Why a tool's command line was refused.

use lodestone_flight::{BadCoordinate, UnknownFlightMode};
use lodestone_input::{InputError, KeyError, NumberError, UnknownName};

/// A mistake in a command line of `teleop` or of a tool like it.
#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    /// A flag, a planner or a localisation pipeline has a name that is not known.
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    /// This number stands where a flag should.
    #[error("stray number {0}; put a flag's numbers in quotes, as in -pos \"3 0 5\"")]
    StrayNumber(String),
    /// A flag lacks its value, or another flag that it depends on.
    #[error("{flag} needs {what}")]
    Needs {
        flag: &'static str,
        what: &'static str,
    },
    /// A flag's value is not of the form that it takes.
    #[error("{flag} takes {expected}")]
    Takes {
        flag: &'static str,
        expected: &'static str,
    },
    /// A flag has too many numbers, or too few.
    #[error("{flag} takes {expected}, got {count} numbers")]
    NumberCount {
        flag: &'static str,
        expected: &'static str,
        count: usize,
    },
    /// A flag's value is not made of numbers.
    #[error("{flag}: {cause}")]
    Number {
        flag: &'static str,
        cause: NumberError,
    },
    /// This flag appears more than once.
    #[error("{0} is given twice")]
    Repeated(&'static str),
    /// These two flags exclude each other.
    #[error("{0} and {1} cannot be given together")]
    Conflict(&'static str, &'static str),
    /// The line has none of the flags that say what to do.
    #[error("give {choices}")]
    NoAction { choices: &'static str },
    /// The line has a target, but does not ask for a move.
    #[error("-pos and -att need -move")]
    TargetWithoutMove,
    /// The value of `-berth` is not a whole number from 0 to 255.
    #[error("-berth takes a berth's number, got {0}")]
    Berth(f64),
    /// A limit of `-set_op_limits` is one at which the robot could not fly.
    #[error(
        "{flag} must be above 0 and at most {max} in flight mode {mode}, or negative for that; it would be {limit}"
    )]
    Limit {
        flag: &'static str,
        limit: f64,
        max: f64,
        mode: String,
    },
    /// The value of `-wait` is out of range.
    #[error("-wait {0}")]
    Wait(KeyError),
    /// A coordinate of `-pos` is out of range.
    #[error("-pos: {0}")]
    Position(BadCoordinate),
    /// The axis of `-att` has no direction.
    #[error("-att: the axis {0}")]
    Axis(KeyError),
    /// The world has no such robot, or has several and the line names none.
    #[error(transparent)]
    Robot(Box<dyn std::error::Error + Send + Sync>),
    /// The robot has no such flight mode.
    #[error(transparent)]
    FlightMode(#[from] UnknownFlightMode),
    /// The plan of `-exec` cannot be read.
    #[error(transparent)]
    Plan(#[from] InputError),
}

impl ToolError {
    pub(crate) fn needs(flag: &'static str, what: &'static str) -> Self {
        Self::Needs { flag, what }
    }

    pub(crate) fn takes(flag: &'static str, expected: &'static str) -> Self {
        Self::Takes { flag, expected }
    }
}
