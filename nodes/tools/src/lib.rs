//! The programs that start a graph of nodes, or talk to one and then end.

mod behaviours;
pub mod echo;
pub mod formation;
mod goal;
mod monitor;
pub mod play;
mod queries;
pub mod robots;
mod segments;
pub mod spawn;
pub mod table;
pub mod teleop;
pub mod up;
pub mod view;

use lodestone_console::Failure;
use std::time::Duration;

/// A `dynamics` that is busy with one hard tick is silent too, so this timeout is generous.
const LOST_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a tool looks for a simulation before it says so.
const QUIET_SEARCH: Duration = Duration::from_secs(3);

/// Why a tool's talk with a simulation ended without an answer.
#[derive(Debug, thiserror::Error)]
enum SessionError {
    #[error("no simulation answered; start one with `lodestone up`, on the same ROS_DOMAIN_ID")]
    NoSimulation,
    #[error("the simulation no longer answers")]
    Lost,
    #[error("the simulation ended first, or was reset")]
    Ended,
    #[error("interrupted before the simulation answered")]
    Interrupted,
    #[error("{name} did not answer in the time that {flag} allows; is its node running?")]
    NoServer { name: String, flag: &'static str },
    #[error("the simulation did not confirm the cancel")]
    CancelUnconfirmed,
}

impl From<SessionError> for Failure {
    fn from(error: SessionError) -> Self {
        Self::run(error)
    }
}
