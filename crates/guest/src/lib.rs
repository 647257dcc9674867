//! What a guest's controller is shown of a tick, and the commands that its answer stands for.
//! The command line, the Python module and the ROS nodes all share these.

mod answer;
mod observation;
mod process;

pub use answer::{AnswerError, FLAPS, NOZZLES, SETPOINT, WRENCH, commands, submit_answer};
pub use observation::{body_message, tick_message};
pub use process::{ControllerClass, ControllerError, ControllerProcess};
