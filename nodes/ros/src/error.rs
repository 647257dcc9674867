//! r2r's errors, as ours.

use lodestone_console::Failure;

pub fn failure(cause: r2r::Error) -> Failure {
    Failure::Run(format!("ROS: {cause}"))
}
