//! The command lines of `teleop`, `arm_tool` and `dock_tool`, in NASA's spelling. Scripts use them too.

mod arm;
mod dock;
mod flags;
mod orders;
mod teleop;

pub use arm::ARM_HELP;
pub use dock::DOCK_HELP;
pub use orders::Orders;
pub use teleop::TELEOP_HELP;

use flags::Flags;
use lodestone_flight::{ArmAction, DockAction, DockGoal};
use lodestone_model::{Archive, Command, MobilityCommand, World};
use std::path::{Path, PathBuf};
use teleop::Teleop;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Teleop,
    Arm,
    Dock,
}

/// In seconds of wall time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timeouts {
    /// For the simulation to be found, for it to take the goal, and between its reports.
    pub connect_s: f64,
    pub active_s: f64,
    pub response_s: f64,
    /// For the whole goal.
    pub deadline_s: Option<f64>,
}

#[derive(Debug)]
pub struct ToolLine {
    robot: Option<String>,
    request: Request,
    pub timeouts: Timeouts,
    /// Where to save what was flown.
    pub record_to: Option<PathBuf>,
}

#[derive(Debug)]
enum Request {
    Teleop(Box<Teleop>),
    Arm(ArmAction),
    Dock(DockAction),
}

impl Tool {
    pub fn help(self) -> &'static str {
        match self {
            Self::Teleop => TELEOP_HELP,
            Self::Arm => ARM_HELP,
            Self::Dock => DOCK_HELP,
        }
    }

    pub fn asks_for_help(words: &[String]) -> bool {
        words
            .iter()
            .any(|word| ["-h", "-help", "--help"].contains(&word.as_str()))
    }

    pub fn parse(self, words: &[String]) -> Result<ToolLine, String> {
        let (switches, valued, [connect_s, active_s, response_s]) = match self {
            Self::Teleop => (teleop::SWITCHES, teleop::VALUED, [30.0; 3]),
            Self::Arm => (arm::SWITCHES, arm::VALUED, [10.0, 60.0, 60.0]),
            Self::Dock => (dock::SWITCHES, dock::VALUED, [10.0, 10.0, 200.0]),
        };
        let flags = Flags::parse(
            words,
            switches,
            &[
                &["-ns", "-connect", "-active", "-response", "-deadline"],
                valued,
            ]
            .concat(),
        )?;
        let seconds = |flag: &str, default: f64| match flags.number(flag)?.unwrap_or(default) {
            seconds if seconds > 0.0 && seconds <= 1e6 || flag == "-deadline" && seconds < 0.0 => {
                Ok(seconds)
            }
            _ => Err(format!("{flag} takes a positive number of seconds")),
        };
        Ok(ToolLine {
            robot: flags
                .text("-ns")
                .map(|name| name.trim_matches('/').into())
                .filter(|name: &String| !name.is_empty()),
            request: match self {
                Self::Teleop => Request::Teleop(Teleop::parse(&flags)?.into()),
                Self::Arm => Request::Arm(arm::action(&flags)?),
                Self::Dock => Request::Dock(dock::action(&flags)?),
            },
            timeouts: Timeouts {
                connect_s: seconds("-connect", connect_s)?,
                active_s: seconds("-active", active_s)?,
                response_s: seconds("-response", response_s)?,
                deadline_s: Some(seconds("-deadline", -1.0)?).filter(|seconds| *seconds > 0.0),
            },
            record_to: flags.text("-rec").map(Into::into),
        })
    }
}

impl ToolLine {
    /// Whether the robot that is meant could still be spawned.
    pub fn lacks_robot(&self, world: &World) -> bool {
        self.robot.as_ref().map_or_else(
            || world.robots().next().is_none(),
            |name| world.find(name).is_err(),
        )
    }

    /// A plan's path starts from the working folder.
    pub fn orders(&self, world: &World, goal_id: &str) -> Result<Orders, String> {
        self.orders_from(world, goal_id, Path::new(""), &mut Archive::default())
    }

    pub fn orders_from(
        &self,
        world: &World,
        goal_id: &str,
        folder: &Path,
        archive: &mut Archive,
    ) -> Result<Orders, String> {
        let (_, body, vehicle) = world.robot(self.robot.as_deref())?;
        let mut orders = Orders {
            robot: body.name.clone(),
            commands: Vec::new(),
            notices: Vec::new(),
        };
        match &self.request {
            Request::Teleop(teleop) => {
                let mut latches = world
                    .bodies
                    .iter()
                    .flat_map(|body| &body.mechanism.fittings.latches);
                let has_dock = latches.any(|latch| latch.berth.is_some());
                teleop.add_to(&mut orders, (vehicle, has_dock), goal_id, folder, archive)?
            }
            Request::Dock(action) => {
                let goal = DockGoal {
                    id: goal_id.into(),
                    action: action.clone(),
                };
                orders.commands.push(Command::mobility(
                    body.name.clone(),
                    MobilityCommand::Dock(goal),
                ));
            }
            Request::Arm(action) => {
                let goal = lodestone_flight::ArmGoal {
                    id: goal_id.into(),
                    action: action.clone(),
                };
                orders.commands.push(Command::mobility(
                    body.name.clone(),
                    MobilityCommand::Arm(goal),
                ));
            }
        }
        Ok(orders)
    }
}
