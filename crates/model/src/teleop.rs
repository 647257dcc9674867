//! The `teleop` command line, in NASA's spelling. Scripts use it too.

use crate::{Command, World, parse_numbers, unknown};
use lodestone_flight::{Action, Attitude, Goal, Waypoint};
use lodestone_physics::{Quat, Vec3};
use std::collections::HashMap;

pub const TELEOP_HELP: &str = r#"Move, stop or idle a robot in a running simulation

Usage: teleop [-ns ROBOT] (-move | -stop | -idle | -prep) [FLAGS]

  -move               Fly to -pos, -att or both
  -stop               Come to rest and hold that pose
  -idle               Shut the nozzles and drift
  -prep               Bring the impellers to the flight mode's speed
  -ns ROBOT           Which robot; not needed if there is only one
  -pos "x [y [z]]"    World position in metres; what is left out stays as it is
  -att "yaw"          Heading about world z in radians; tilt is kept
  -att "angle x y z"  Attitude, as an angle in radians and its axis
  -mode MODE          quiet, nominal, difficult, precision or off [default for a move: nominal]
  -connect SECONDS    How long to wait for the simulation [default: 30]

Exit status: 0 done, 1 the goal failed, 2 bad input. Ctrl-C cancels the goal.

Examples:
  teleop -ns honey -move -pos "3 0 5"
  teleop -ns bumble -move -att "-1.5 0 0 1""#;

const ACTIONS: [&str; 4] = ["-move", "-stop", "-idle", "-prep"];
const VALUED: [&str; 5] = ["-ns", "-pos", "-att", "-mode", "-connect"];

#[derive(Debug, PartialEq)]
pub struct Teleop {
    robot: Option<String>,
    mode: Option<String>,
    action: Action,
    pub connect_s: f64,
}

impl Teleop {
    pub fn asks_for_help(words: &[String]) -> bool {
        words.iter().any(|word| ["-h", "-help", "--help"].contains(&word.as_str()))
    }

    pub fn parse(words: &[String]) -> Result<Self, String> {
        let flags = flags(words)?;
        let numbers =
            |flag: &str| flags.get(flag).map(|text| parse_numbers(text).map_err(|cause| format!("{flag}: {cause}")));
        let (position, attitude) = (numbers("-pos").transpose()?, numbers("-att").transpose()?);
        let has_target = position.is_some() || attitude.is_some();
        let action = match ACTIONS.into_iter().filter(|action| flags.contains_key(action)).collect::<Vec<_>>()[..] {
            ["-move"] if has_target => Action::Move(vec![waypoint(position, attitude)?]),
            ["-move"] => return Err("-move needs -pos or -att".into()),
            [first, second, ..] => return Err(format!("{first} and {second} cannot be given together")),
            _ if has_target => return Err("-pos and -att need -move".into()),
            ["-stop"] => Action::Stop,
            ["-idle"] => Action::Idle,
            [] if !flags.contains_key("-mode") => return Err("give one of -move, -stop, -idle or -prep".into()),
            _ => Action::Prep,
        };
        let connect_s = match numbers("-connect").transpose()?.as_deref() {
            None => 30.0,
            Some(&[seconds]) if seconds > 0.0 && seconds <= 1e6 => seconds,
            Some(_) => return Err("-connect takes a positive number of seconds".into()),
        };
        let text =
            |flag: &str| flags.get(flag).map(|text| text.trim_matches('/').to_owned()).filter(|text| !text.is_empty());
        Ok(Self { robot: text("-ns"), mode: text("-mode"), action, connect_s })
    }

    /// Whether the robot that is meant could still be spawned.
    pub fn lacks_robot(&self, world: &World) -> bool {
        self.robot.as_ref().map_or_else(|| world.robots().next().is_none(), |name| world.find(name).is_err())
    }

    /// The robot's name, and the command for it.
    pub fn command(&self, world: &World, goal_id: String) -> Result<(String, Command), String> {
        let (_, body, vehicle) = world.robot(self.robot.as_deref())?;
        let flies = matches!(self.action, Action::Move(_) | Action::Prep);
        let mode = self.mode.clone().or_else(|| flies.then(|| vehicle.params.default_mode.clone()));
        mode.iter().try_for_each(|mode| vehicle.params.mode(mode).map(drop))?;
        let goal = Goal { id: goal_id, mode, action: self.action.clone() };
        Ok((body.name.clone(), Command::Goal { body: body.name.clone(), goal }))
    }
}

/// Like NASA's tools, it also takes two dashes, and `=` before a value.
fn flags(words: &[String]) -> Result<HashMap<&'static str, &str>, String> {
    let mut flags = HashMap::new();
    let mut words = words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let (name, joined) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        let name = if name.starts_with("--") { &name[1..] } else { name };
        let Some(flag) = ACTIONS.into_iter().chain(VALUED).find(|flag| *flag == name) else {
            return Err(match word.parse::<f64>() {
                Ok(_) => format!("stray number {word}; put a flag's numbers in quotes, as in -pos \"3 0 5\""),
                Err(_) => unknown("flag", name, ACTIONS.into_iter().chain(VALUED)),
            });
        };
        let value = match (VALUED.contains(&flag), joined) {
            (true, _) => joined.or_else(|| words.next()).ok_or(format!("{flag} needs a value"))?,
            (false, None | Some("true")) => "",
            (false, Some(_)) => return Err(format!("{flag} takes no value")),
        };
        if flags.insert(flag, value).is_some() {
            return Err(format!("{flag} is given twice"));
        }
    }
    Ok(flags)
}

fn waypoint(position: Option<Vec<f64>>, attitude: Option<Vec<f64>>) -> Result<Waypoint, String> {
    if let Some(position) = position.as_ref().filter(|position| !(1..=3).contains(&position.len())) {
        return Err(format!("-pos takes \"x [y [z]]\", got {} numbers", position.len()));
    }
    let mut position_m = [None; 3];
    for (place, value) in position_m.iter_mut().zip(position.unwrap_or_default()) {
        *place = Some(Waypoint::check_coordinate(value).map_err(|cause| format!("-pos: {cause}"))?);
    }
    let attitude = match attitude.as_deref() {
        None => Attitude::Keep,
        Some(&[yaw]) => Attitude::Heading(yaw % std::f64::consts::TAU),
        Some(&[0.0, _, _, _]) => Attitude::Absolute(Quat::identity()),
        Some(&[angle, x, y, z]) => {
            let axis = crate::check::direction("", Vec3::new(x, y, z))
                .map_err(|fault| format!("-att: the axis {}", fault.cause))?;
            Attitude::Absolute(Quat::new(axis * (angle % std::f64::consts::TAU)))
        }
        Some(other) => return Err(format!("-att takes \"yaw\" or \"angle x y z\", got {} numbers", other.len())),
    };
    Ok(Waypoint { position_m, attitude })
}
