//! The flags of `arm_tool`.

use super::Flags;
use lodestone_flight::ArmAction;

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

pub const SWITCHES: &[&str] = &["-deploy", "-stow", "-stop", "-open", "-close"];
pub const VALUED: &[&str] = &["-set", "-pan", "-tilt"];

pub fn action(flags: &Flags) -> Result<ArmAction, String> {
    let (pan, tilt) = (flags.number("-pan")?, flags.number("-tilt")?);
    let moving = if pan.is_some() { "-pan" } else { "-tilt" };
    Ok(
        match flags.at_most_one_of(&[SWITCHES, &["-set", moving]].concat())? {
            None => return Err(
                "give one of -deploy, -stow, -stop, -open, -close or -set, or -pan, -tilt or both"
                    .into(),
            ),
            Some("-deploy") => ArmAction::Deploy,
            Some("-stow") => ArmAction::Stow,
            Some("-stop") => ArmAction::Stop,
            Some("-open") => ArmAction::Gripper(100.0),
            Some("-close" | "-set") => ArmAction::Gripper(flags.number("-set")?.unwrap_or(0.0)),
            Some(_) => ArmAction::Move { pan, tilt },
        },
    )
}
