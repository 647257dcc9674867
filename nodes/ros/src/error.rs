//! Turns r2r's errors into a program's exit status and message.

use lodestone_console::Failure;

/// Returns the failure for an error of ROS itself.
pub fn ros_failure(cause: r2r::Error) -> Failure {
    Failure::Run(format!("ROS: {cause}"))
}
