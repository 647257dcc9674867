//! How a program stops and ends. Its exit status is 0 when it is done, 1 when the run or the goal
//! failed, and 2 for bad input.

use lodestone_bag::BagError;
use lodestone_input::InputError;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// The way in which a program fails: the class of its exit status, and its last message to the
/// user.
#[derive(Debug)]
pub enum Failure {
    /// The run or the goal failed. The exit status is 1.
    Run(String),
    /// An argument or a file of the user's is at fault. The exit status is 2.
    BadInput(String),
    /// Another process has said why it failed, and this is its exit status.
    Status(u8),
}

impl From<InputError> for Failure {
    fn from(error: InputError) -> Self {
        Self::bad_input(error)
    }
}

impl From<BagError> for Failure {
    fn from(error: BagError) -> Self {
        Self::bad_input(error)
    }
}

impl Failure {
    /// Returns a failure of the run, with `cause` as its message.
    pub fn run(cause: impl ToString) -> Self {
        Self::Run(cause.to_string())
    }

    /// Returns a failure for bad input, with `cause` as its message.
    pub fn bad_input(cause: impl ToString) -> Self {
        Self::BadInput(cause.to_string())
    }
}

/// Logs the message of a failure, and returns the program's exit status.
pub fn exit_status(result: Result<(), Failure>) -> u8 {
    let (status, message) = match result {
        Ok(()) => return 0,
        Err(Failure::Status(status)) => return status,
        Err(Failure::Run(message)) => (1, message),
        Err(Failure::BadInput(message)) => (2, message),
    };
    tracing::error!("{message}");
    status
}

/// Writes to standard output. Returns false if nobody reads it any more, where `print!` would
/// panic.
pub fn print(text: impl std::fmt::Display) -> bool {
    let mut out = std::io::stdout().lock();
    write!(out, "{text}").and_then(|()| out.flush()).is_ok()
}

/// Returns a flag that is set by Ctrl-C, by SIGTERM, or by the terminal closing.
pub fn stop_flag() -> Result<Arc<AtomicBool>, Failure> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, flag.clone()).map_err(Failure::run)?;
    }
    Ok(flag)
}
