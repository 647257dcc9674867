//! Lodestone's ROS 2 nodes and tools: one program that acts by the name it is called with.
//!
//! To follow a tick, start in `dynamics/tick_loop/mod.rs`. `participant/` is the other side of
//! it, which `emff`, `contact`, `formation` and `mobility` share.

mod action_server;
mod contact;
mod dynamics;
mod emff;
mod formation;
mod mobility;
mod participant;
mod recorder;
mod tf_listener;

use lodestone_console::Failure;
use lodestone_ros::{self as ros};
use lodestone_teleop::Tool;
use lodestone_tools as tools;
use std::path::PathBuf;
use std::process::ExitCode;

type Program = fn() -> Result<(), Failure>;

const PROGRAMS: [(&str, Program); 19] = [
    ("dynamics", dynamics::main),
    ("emff", emff::main),
    ("contact", contact::main),
    ("formation", formation::main),
    ("mobility", mobility::main),
    ("recorder", recorder::main),
    ("up", tools::up::main),
    ("robots", tools::robots::main),
    ("teleop", || tools::teleop::main(Tool::Teleop)),
    ("arm_tool", || tools::teleop::main(Tool::Arm)),
    ("dock_tool", || tools::teleop::main(Tool::Dock)),
    ("perch_tool", || tools::teleop::main(Tool::Perch)),
    ("teleop_tool", || tools::teleop::main(Tool::Executive)),
    ("formation_tool", tools::formation::main),
    ("spawn", tools::spawn::main),
    ("table", tools::table::main),
    ("echo", tools::echo::main),
    ("play", tools::play::main),
    ("view", tools::view::main),
];

fn main() -> ExitCode {
    ros::environment::use_shipped_dds_profile();
    lodestone_console::start_logging();
    ros::children::stop_with_parent();
    let status = lodestone_console::exit_status(run_by_name());
    ros::limit_exit(status);
    status.into()
}

fn run_by_name() -> Result<(), Failure> {
    let called = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let Some((_, program)) = PROGRAMS.iter().find(|(name, _)| called.ends_with(name)) else {
        let names = PROGRAMS.map(|(name, _)| name).join(", ");
        return Err(Failure::bad_input(format!(
            "call this program through one of its links: {names}"
        )));
    };
    // r2r panics on an argument that is not UTF-8.
    if std::env::args_os().any(|word| word.to_str().is_none()) {
        return Err(Failure::bad_input(
            "ROS needs every argument to be UTF-8 text",
        ));
    }
    program()
}
