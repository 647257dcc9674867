//! Sets the variables that ROS and DDS read as they start. Call these functions while the process
//! has one thread.

use std::env;
use std::ffi::OsStr;

const RANGE: &str = "ROS_AUTOMATIC_DISCOVERY_RANGE";
/// The only variable that Humble and earlier distributions know. Later ones warn of it.
const LOCALHOST_ONLY: &str = "ROS_LOCALHOST_ONLY";

/// Selects the Fast DDS profile beside this program, unless the user has chosen one.
pub fn use_shipped_dds_profile() {
    const VARIABLES: [&str; 2] = [
        "FASTRTPS_DEFAULT_PROFILES_FILE",
        "FASTDDS_DEFAULT_PROFILES_FILE",
    ];
    let profile = env::current_exe()
        .unwrap_or_default()
        .with_file_name("fastdds.xml");
    if profile.is_file() && VARIABLES.iter().all(|name| env::var_os(name).is_none()) {
        // Fast DDS 3, which came with Kilted, warns of the old name.
        let [old_name, new_name] = VARIABLES;
        match env::var("ROS_DISTRO").unwrap_or_default().as_str() {
            "kilted" | "lyrical" | "rolling" => set(new_name, profile),
            _ => set(old_name, profile),
        }
    }
}

/// Lets other machines on the subnet find this process and its children.
pub fn open_to_subnet() {
    let (variable, [_, subnet]) = discovery();
    set(variable, subnet);
}

/// Keeps discovery on this machine, unless the user has chosen otherwise. An installed ROS chooses
/// the subnet as it is sourced, which is not the user's choice.
pub fn stay_on_localhost() {
    let (variable, [localhost, subnet]) = discovery();
    let prefixes = env::var_os("AMENT_PREFIX_PATH").unwrap_or_default();
    let ros_has_chosen =
        env::split_paths(&prefixes).any(|prefix| prefix.join("share/ros_environment").is_dir());
    match env::var(variable).unwrap_or_default().as_str() {
        "" => set(variable, localhost),
        value if value == subnet && ros_has_chosen => {
            tracing::info!(
                "staying on this machine, with {variable}={localhost}; --subnet lets others in"
            );
            set(variable, localhost);
        }
        _ => {}
    }
}

/// Returns the variable that limits discovery, and its values for this machine and for the subnet.
fn discovery() -> (&'static str, [&'static str; 2]) {
    match env::var("ROS_DISTRO").unwrap_or_default().as_str() {
        "foxy" | "galactic" | "humble" => (LOCALHOST_ONLY, ["1", "0"]),
        _ => (RANGE, ["LOCALHOST", "SUBNET"]),
    }
}

#[allow(unsafe_code)]
fn set(variable: &str, value: impl AsRef<OsStr>) {
    // SAFETY: there is no other thread that could be reading the environment.
    unsafe { env::set_var(variable, value) };
}
