//! Lodestone's ROS 2 nodes and tools: one program that acts by the name it is called with.

mod action_server;
mod contact;
mod dynamics;
mod emff;
mod formation;
mod mobility;
mod participant;
mod recorder;

use lodestone_console::Failure;
use lodestone_ros::{self as ros, children};
use lodestone_teleop::Tool;
use lodestone_tools as tools;
use std::path::PathBuf;
use std::process::ExitCode;

type Program = fn() -> Result<(), Failure>;

const PROGRAMS: [(&str, Program); 17] = [
    ("dynamics", dynamics::main),
    ("emff", emff::main),
    ("contact", contact::main),
    ("formation", formation::main),
    ("mobility", mobility::main),
    ("recorder", recorder::main),
    ("up", tools::up::main),
    ("robots", tools::robots::main),
    ("teleop", || tools::goal::main(Tool::Teleop)),
    ("arm_tool", || tools::goal::main(Tool::Arm)),
    ("dock_tool", || tools::goal::main(Tool::Dock)),
    ("formation_tool", tools::goal::formation),
    ("spawn", tools::spawn::main),
    ("table", tools::table::main),
    ("echo", tools::echo::main),
    ("play", tools::play::main),
    ("view", tools::view::main),
];

fn main() -> ExitCode {
    ros::environment::use_own_dds_profile();
    lodestone_console::start_logging();
    children::stop_with_parent();
    let called = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let status = lodestone_console::exit_status(
        match PROGRAMS.iter().find(|(name, _)| called.ends_with(name)) {
            // r2r panics on any other.
            Some(_) if std::env::args_os().any(|word| word.to_str().is_none()) => Err(
                Failure::BadInput("ROS needs every argument to be UTF-8 text".into()),
            ),
            Some((_, program)) => program(),
            None => {
                let names = PROGRAMS.map(|program| program.0).join(", ");
                Err(Failure::BadInput(format!(
                    "call this program through one of its links: {names}"
                )))
            }
        },
    );
    ros::limit_exit(status);
    status.into()
}
