//! Turns the command lines of `teleop`, `teleop_tool`, `arm_tool`, `dock_tool` and `perch_tool`
//! into commands for a robot.
//!
//! The flags are spelt as in NASA's tools of the same names. A scenario's script uses them too.

mod arm;
mod dock;
mod error;
mod executive;
mod flags;
mod line;
mod perch;
mod teleop;

pub use arm::ARM_HELP;
pub use dock::DOCK_HELP;
pub use error::ToolError;
pub use executive::{EXECUTIVE_HELP, RobotQuery};
pub use line::{Timeouts, ToolCommands, ToolLine, load_plan};
pub use perch::PERCH_HELP;
pub use teleop::TELEOP_HELP;

use executive::ExecutiveRequest;
use flags::Flags;
use line::ToolRequest;
use teleop::TeleopRequest;

/// The flags that every tool has. Each takes a value.
const COMMON_FLAGS: &[&str] = &["-ns", "-connect", "-active", "-response", "-deadline"];
const MAX_TIMEOUT_S: f64 = 1e6;

/// One of the command-line tools that send a goal to a robot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    /// `teleop`, which moves, stops or idles a robot.
    Teleop,
    /// `arm_tool`, which works a robot's perching arm.
    Arm,
    /// `dock_tool`, which docks or undocks a robot.
    Dock,
    /// `perch_tool`, which perches a robot or takes it off its handrail.
    Perch,
    /// `teleop_tool`, which asks about a robot, changes its settings, and moves or docks it.
    Executive,
}

impl Tool {
    /// Returns the text that the tool prints for `-help`.
    pub fn help(self) -> &'static str {
        match self {
            Self::Teleop => TELEOP_HELP,
            Self::Arm => ARM_HELP,
            Self::Dock => DOCK_HELP,
            Self::Perch => PERCH_HELP,
            Self::Executive => EXECUTIVE_HELP,
        }
    }

    /// Returns whether a command line has `-h`, `-help` or `--help`.
    pub fn asks_for_help(words: &[String]) -> bool {
        let is_help = |word: &String| matches!(word.as_str(), "-h" | "-help" | "--help");
        words.iter().any(is_help)
    }

    /// Parses the words that follow the tool's name. It needs no world, and reads no file.
    pub fn parse(self, words: &[String]) -> Result<ToolLine, ToolError> {
        let (switches, valued, default_timeouts_s) = match self {
            Self::Teleop => (teleop::SWITCHES, teleop::VALUED, [30.0; 3]),
            Self::Arm => (arm::SWITCHES, arm::VALUED, [10.0, 60.0, 60.0]),
            Self::Dock => (dock::SWITCHES, dock::VALUED, [10.0, 10.0, 200.0]),
            Self::Perch => (perch::SWITCHES, &[][..], [10.0, 10.0, 200.0]),
            Self::Executive => (executive::SWITCHES, executive::VALUED, [30.0, 30.0, 200.0]),
        };
        let flags = Flags::parse(words, switches, &[COMMON_FLAGS, valued].concat())?;
        let robot = flags.text("-ns").unwrap_or_default().trim_matches('/');
        Ok(ToolLine {
            robot: (!robot.is_empty()).then(|| robot.into()),
            request: match self {
                Self::Teleop => ToolRequest::Teleop(TeleopRequest::parse(&flags)?.into()),
                Self::Arm => ToolRequest::Arm(arm::action(&flags)?),
                Self::Dock => ToolRequest::Dock(dock::action(&flags)?),
                Self::Perch => ToolRequest::Perch(perch::action(&flags)?),
                Self::Executive => ToolRequest::Executive(ExecutiveRequest::parse(&flags)?.into()),
            },
            timeouts: parse_timeouts(&flags, default_timeouts_s)?,
            record_to: flags.text("-rec").map(Into::into),
        })
    }
}

/// `defaults_s` are those of `-connect`, `-active` and `-response`.
fn parse_timeouts(flags: &Flags, defaults_s: [f64; 3]) -> Result<Timeouts, ToolError> {
    let [connect_s, active_s, response_s] = defaults_s;
    let seconds = |flag| match flags.number(flag)? {
        None => Ok(None),
        Some(seconds) if seconds > 0.0 && seconds <= MAX_TIMEOUT_S => Ok(Some(seconds)),
        // A negative deadline means that there is none.
        Some(seconds) if seconds < 0.0 && flag == "-deadline" => Ok(None),
        Some(_) => Err(ToolError::takes(flag, "a positive number of seconds")),
    };
    Ok(Timeouts {
        connect_s: seconds("-connect")?.unwrap_or(connect_s),
        active_s: seconds("-active")?.unwrap_or(active_s),
        response_s: seconds("-response")?.unwrap_or(response_s),
        deadline_s: seconds("-deadline")?,
    })
}
