//! Publishes a node's log on `/rosout`, which r2r leaves out.

use crate::action_endpoints::wall_time;
use crate::ros_failure;
use lodestone_console::Failure;
use r2r::rcl_interfaces::msg::Log;
use r2r::{Node, QosProfile};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use tracing::Level;

/// The full name of the node that the process is working for.
static LOGGING_NODE: Mutex<String> = Mutex::new(String::new());

/// Makes the lines that follow appear under the node of this full name.
pub fn log_as(node_name: &str) {
    let mut name = LOGGING_NODE.lock().unwrap_or_else(PoisonError::into_inner);
    node_name.clone_into(&mut name);
}

/// Copies every line that this process logs to `/rosout`, under the name that [`log_as`] gave last.
pub fn attach_rosout(node: &mut Node) -> Result<(), Failure> {
    let qos = QosProfile::default()
        .keep_last(1000)
        .transient_local()
        .lifespan(Duration::from_secs(10));
    let publisher = node.create_publisher::<Log>("/rosout", qos);
    let publisher = Mutex::new(publisher.map_err(ros_failure)?);
    lodestone_console::copy_logs_to(move |level, text| {
        let level = match level {
            Level::ERROR => Log::ERROR as u8,
            Level::WARN => Log::WARN as u8,
            _ => Log::INFO as u8,
        };
        let full_name = LOGGING_NODE
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        let line = Log {
            stamp: wall_time(),
            level,
            name: full_name.trim_start_matches('/').replace('/', "."),
            msg: text.replace('\0', " "),
            ..Log::default()
        };
        // The line is on standard error in any case.
        if let Ok(publisher) = publisher.lock() {
            let _ = publisher.publish(&line);
        }
    });
    Ok(())
}
