//! Arguments for topics and bags, which `lodestone` and the programs in `nodes` both take.

use crate::{Failure, Speed};
use clap::Args;
use lodestone_bag::TimeWindow;
use std::path::PathBuf;

/// The help text of every argument that names a bag.
pub const BAG_HELP: &str = "A run's folder, a bag's folder, or an .mcap, .db3 or .bag file";

/// The arguments that choose a span of time in a bag.
#[derive(Args, Clone, Debug)]
pub struct SpanArgs {
    /// Start this many seconds after the bag's first message
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, requires = "bag")]
    #[arg(allow_negative_numbers = true)]
    from: Option<f64>,

    /// End at this time, which is included
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, requires = "bag")]
    #[arg(allow_negative_numbers = true)]
    to: Option<f64>,
}

#[derive(Debug, thiserror::Error)]
#[error("expected a number of seconds, from 0 up")]
struct InvalidSeconds;

fn parse_seconds(text: &str) -> Result<f64, InvalidSeconds> {
    match text.parse() {
        Ok(seconds) if (0.0..1e12).contains(&seconds) => Ok(seconds),
        _ => Err(InvalidSeconds),
    }
}

impl SpanArgs {
    /// Returns the chosen span as a window that samples a bag at `rate_hz`, or keeps every message.
    pub fn window(&self, rate_hz: Option<f64>) -> Result<TimeWindow, Failure> {
        TimeWindow::new(self.from, self.to, rate_hz).map_err(Failure::bad_input)
    }
}

/// The arguments of `lodestone echo`.
#[derive(Args, Clone, Debug)]
pub struct EchoArgs {
    /// Such as gazebo/model_states or /honey/loc/pose
    pub topic: String,

    /// Stop after one message
    #[arg(long)]
    pub once: bool,

    /// How many seconds to wait for the topic to appear
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    pub connect: u32,
}

/// The arguments of `lodestone play`.
#[derive(Args, Clone, Debug)]
pub struct PlayArgs {
    /// The bag to play.
    #[arg(help = BAG_HELP)]
    pub bag: PathBuf,

    /// Seconds of the bag per real second
    #[arg(
        long,
        visible_alias = "rate",
        value_name = "X|max",
        default_value = "1"
    )]
    pub speed: Speed,

    /// Publish only these
    #[arg(long = "topic", visible_alias = "topics", value_name = "TOPIC", num_args = 1..)]
    pub topics: Vec<String>,

    /// The part of the bag to play.
    #[command(flatten)]
    pub span: SpanArgs,

    /// Start again at the end, until Ctrl-C
    #[arg(long = "loop")]
    pub repeat: bool,

    /// How long subscribers have to find the topics before the first message
    #[arg(long, value_name = "SECONDS", default_value = "1.5", value_parser = parse_seconds)]
    #[arg(allow_negative_numbers = true)]
    pub delay: f64,
}
