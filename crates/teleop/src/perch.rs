//! The flags of `perch_tool`, which perches a robot on a handrail and takes it off again.

use crate::{Flags, ToolError};
use lodestone_flight::PerchAction;

/// The text that `perch_tool -help` prints.
pub const PERCH_HELP: &str = "Perch a robot on a handrail, or leave it, in a running simulation

Usage: perch_tool [-ns ROBOT] (-perch | -unperch)

  -perch              Back onto the nearest handrail, grip it, and stop the impellers
  -unperch            Start the impellers, let go, back away, and stow the arm
  -ns ROBOT           Which robot; not needed if there is only one
  -connect, -active, -response, -deadline SECONDS
                      How long to wait for the simulation [10], for it to take the goal [10], between its
                      reports [200], and for the whole goal [no limit]

Exit status: 0 done, 1 the goal failed, 2 bad input. Ctrl-C cancels the goal.";

/// The flags that take no value.
pub const SWITCHES: &[&str] = &["-perch", "-unperch"];

/// Returns the one action that the flags ask for.
pub fn action(flags: &Flags) -> Result<PerchAction, ToolError> {
    match flags.at_most_one_of(SWITCHES)? {
        Some("-perch") => Ok(PerchAction::Perch),
        Some(_) => Ok(PerchAction::Unperch),
        None => Err(ToolError::NoAction {
            choices: "-perch or -unperch",
        }),
    }
}
