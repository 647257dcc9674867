//! The flags of `dock_tool`, which docks and undocks a robot.

use crate::{Flags, ToolError};
use lodestone_flight::DockAction;

/// The text that `dock_tool -help` prints.
pub const DOCK_HELP: &str = "Dock or undock a robot in a running simulation

Usage: dock_tool [-ns ROBOT] (-dock [-berth N] [-return_dock] | -undock)

  -dock               Fly to the berth's approach pose, back in, and stop the impellers
  -undock             Start the impellers, let go, and fly to the approach pose
  -berth N            Which berth [1]
  -return_dock        Find a way there from more than a metre off
  -ns ROBOT           Which robot; not needed if there is only one
  -connect, -active, -response, -deadline SECONDS
                      How long to wait for the simulation [10], for it to take the goal [10], between its
                      reports [200], and for the whole goal [no limit]

Exit status: 0 done, 1 the goal failed, 2 bad input. Ctrl-C cancels the goal.";

/// The flags that take no value.
pub const SWITCHES: &[&str] = &["-dock", "-undock", "-return_dock"];
/// The flags that take a value, besides those that every tool has.
pub const VALUED: &[&str] = &["-berth"];

/// Returns the one action that the flags ask for.
pub fn action(flags: &Flags) -> Result<DockAction, ToolError> {
    let berth = flags.number("-berth")?.unwrap_or(1.0);
    if flags.at_most_one_of(&["-dock", "-undock"])?.is_none() {
        let choices = "-dock or -undock";
        return Err(ToolError::NoAction { choices });
    }
    if berth.fract() != 0.0 || !(0.0..=255.0).contains(&berth) {
        return Err(ToolError::Berth(berth));
    }
    if flags.has("-undock") {
        return Ok(DockAction::Undock);
    }
    Ok(DockAction::Dock {
        berth: berth as u8,
        from_afar: flags.has("-return_dock"),
    })
}
