//! What the programs share at the terminal: arguments, exit status, logs and progress.

mod args;
mod exit;
mod log;
mod progress;

pub use args::{EchoArgs, OutputArgs, ScenarioArgs, SpawnArgs, Speed, UpArgs};
pub use exit::{Failure, conclude, exit_code, print, stop_flag};
pub use log::start_logging;
pub use progress::{Progress, status_line};
