//! What the programs share at the terminal: arguments, exit status, logs and progress.

mod args;
mod bag_args;
mod browser;
mod conclude;
mod exit;
mod formation_args;
mod log;
mod progress;
mod slow_tick;
mod warnings;

pub use args::{
    InvalidSpeed, OutputArgs, ScenarioArgs, SpawnArgs, Speed, TableArgs, UpArgs, is_same_file,
    new_numbered_folder,
};
pub use bag_args::{BAG_HELP, EchoArgs, PlayArgs, SpanArgs};
pub use browser::BrowserArgs;
pub use conclude::conclude;
pub use exit::{Failure, exit_status, print, stop_flag};
pub use formation_args::FormationArgs;
pub use log::{copy_logs_to, start_logging};
pub use progress::{JobProgress, RunProgress, status_line};
pub use slow_tick::SlowTicks;
pub use warnings::{keep_warning, take_warnings};
