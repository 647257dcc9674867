//! What the programs share at the terminal: arguments, exit status, logs and progress.

mod args;
mod bag_args;
mod browser;
mod exit;
mod log;
mod progress;
mod slow_tick;
mod warnings;

pub use args::{
    FormationArgs, OutputArgs, ScenarioArgs, SpawnArgs, Speed, TableArgs, UpArgs, is_same_file,
    new_numbered_folder,
};
pub use bag_args::{BAG_HELP, EchoArgs, PlayArgs, SpanArgs};
pub use browser::BrowserArgs;
pub use exit::{Failure, conclude, exit_status, print, stop_flag};
pub use log::{copy_logs_to, start_logging};
pub use progress::{Count, Progress, status_line};
pub use slow_tick::SlowTicks;
pub use warnings::{keep_warning, take_warnings};
