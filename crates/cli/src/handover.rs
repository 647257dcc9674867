//! Commands that need ROS are programs of the `nodes` package. This process becomes one of them.

use lodestone_console::Failure;
use lodestone_teleop::Tool;
use std::env;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;

const HOW_TO_GET_ROS: &str = "in a checkout of Lodestone, run `make ros`, which brings a ROS if you have none, then \
    `. install/setup.sh`; in its archive, source ROS 2 or run `scripts/lay-out-ros`, then `. setup.sh`";

/// Help and bad flags need no ROS.
pub fn tool(tool: Tool, program: &str, flags: &[String]) -> Result<(), Failure> {
    if Tool::asks_for_help(flags) {
        lodestone_console::print(format_args!("{}\n", tool.help()));
        return Ok(());
    }
    let own: Vec<String> = flags
        .iter()
        .take_while(|flag| *flag != "--ros-args")
        .cloned()
        .collect();
    tool.parse(&own)
        .map_err(|error| Failure::BadInput(error.to_string()))?;
    to(program)
}

/// Returns only on failure.
pub fn to(program: &str) -> Result<(), Failure> {
    let prefixes: Vec<PathBuf> = env::var_os("AMENT_PREFIX_PATH")
        .iter()
        .flat_map(env::split_paths)
        .collect();
    // Our own installation comes first, so that another version in the workspace is not mixed in.
    let own_prefix = env::current_exe()
        .ok()
        .and_then(|path| Some(path.parent()?.parent()?.to_owned()));
    let candidates = own_prefix
        .iter()
        .filter(|_| !prefixes.is_empty())
        .chain(&prefixes);
    let found = candidates
        .map(|prefix| prefix.join("lib/lodestone").join(program))
        .find(|path| path.is_file());
    let path = found.ok_or_else(|| {
        Failure::Run(format!(
            "`lodestone {}` needs the ROS nodes: {HOW_TO_GET_ROS}",
            program.trim_end_matches("_tool")
        ))
    })?;
    let cause = std::process::Command::new(&path)
        .args(env::args_os().skip(2))
        .exec();
    Err(Failure::Run(format!(
        "cannot start {}: {cause}",
        path.display()
    )))
}
