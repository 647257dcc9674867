//! The flags of `arm_tool`, which works the perching arm.

use crate::{Flags, ToolError};
use lodestone_flight::ArmAction;

/// The text that `arm_tool -help` prints.
pub const ARM_HELP: &str = "Work a robot's perching arm in a running simulation

Usage: arm_tool [-ns ROBOT] (-deploy | -stow | -stop | -open | -close | -set PERCENT | -pan DEG -tilt DEG)

  -deploy             Swing the arm out, to a pan and tilt of 0
  -stow               Shut the gripper and fold the arm away
  -stop               Hold every joint where it is
  -open, -close       Open or shut the gripper
  -set PERCENT        Open it this far, from 0 to 100
  -pan DEG            From -90 to 90; it may be given with -tilt
  -tilt DEG           From -20 to 180, which is stowed
  -ns ROBOT           Which robot; not needed if there is only one
  -connect, -active, -response, -deadline SECONDS
                      How long to wait for the simulation [10], for it to take the goal [60], between its
                      reports [60], and for the whole goal [no limit]

Exit status: 0 done, 1 the goal failed, 2 bad input. Ctrl-C cancels the goal.";

/// The flags that take no value.
pub const SWITCHES: &[&str] = &["-deploy", "-stow", "-stop", "-open", "-close"];
/// The flags that take a value, besides those that every tool has.
pub const VALUED: &[&str] = &["-set", "-pan", "-tilt"];

/// Returns the one action that the flags ask of the arm.
pub fn action(flags: &Flags) -> Result<ArmAction, ToolError> {
    let pan = flags.number("-pan")?;
    let tilt = flags.number("-tilt")?;
    // These two may be given together, so only one of them is checked against the rest.
    let move_flag = if pan.is_some() { "-pan" } else { "-tilt" };
    match flags.at_most_one_of(&[SWITCHES, &["-set", move_flag]].concat())? {
        Some("-deploy") => Ok(ArmAction::Deploy),
        Some("-stow") => Ok(ArmAction::Stow),
        Some("-stop") => Ok(ArmAction::Stop),
        Some("-open") => Ok(ArmAction::Gripper(100.0)),
        Some("-close" | "-set") => Ok(ArmAction::Gripper(flags.number("-set")?.unwrap_or(0.0))),
        Some(_) => Ok(ArmAction::Move { pan, tilt }),
        None => Err(ToolError::NoAction {
            choices: "one of -deploy, -stow, -stop, -open, -close or -set, or -pan, -tilt or both",
        }),
    }
}
