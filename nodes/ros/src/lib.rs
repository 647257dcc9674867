//! The parts of r2r that Lodestone's nodes and tools use, with its traps dealt with once.
//!
//! Nothing here is asynchronous. A program spins its node, and then polls each of its inputs.

mod action_client;
mod action_endpoints;
mod arguments;
mod channel;
pub mod children;
mod connection;
mod convert;
mod delivery;
pub mod environment;
mod error;
mod node;
mod parameter_files;
mod parameter_values;
mod parameters;
mod publishers;
mod rosout;
mod services;
mod subscription;
mod teardown;

pub use action_client::{ActionClient, ActionEvent, PendingResponse, poll};
pub use action_endpoints::{ActionEndpoints, GoalEnd, GoalRequest};
pub use arguments::{parse_arguments, program_arguments};
pub use channel::{ChannelReceiver, ChannelSender};
pub use connection::Connection;
pub use convert::{ConversionError, from_r2r, to_r2r};
pub use delivery::{await_delivery, note_reply, track_requests};
pub use error::ros_failure;
pub use node::{create_hidden_node, create_node, create_node_in};
pub use parameter_values::{NamedValues, ParameterError, flatten, overrides, parameter_message};
pub use parameters::{ParameterHost, ParameterServer};
pub use publishers::Publishers;
pub use rosout::{attach_rosout, log_as};
pub use services::{PendingReplies, Requests, error_text, reply, service};
pub use subscription::{Incoming, Subscription, take};
pub use teardown::{OwnedNode, drop_together, limit_exit};

/// How a goal's result begins if the simulation did not take the goal at all.
pub const BAD_GOAL_PREFIX: &str = "Refused: bad input: ";
/// How a goal's result begins if the simulation or the goal's node went away first.
pub const ABANDONED_PREFIX: &str = "The simulation was stopped or reset";
