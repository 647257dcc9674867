//! The parts of r2r that the nodes use, with its traps dealt with once.

mod arguments;
pub mod channel;
pub mod children;
mod connection;
pub mod environment;
mod error;
pub mod inputs;
mod node;
mod parameter_files;
pub mod parameter_values;
mod parameters;
mod publishers;
mod rosout;
mod services;
mod subscription;
mod teardown;

pub use arguments::{own_arguments, parse_arguments};
pub use connection::{Event, Link};
pub use error::failure;
pub use lodestone_lockstep::timing::{Complaints, Every, IDLE_POLL, POLL};
pub use node::{create_hidden_node, create_node};
pub use parameters::{ParameterHost, ParameterServer};
pub use publishers::Publishers;
pub use services::{Awaiting, Requests, Ticket, Verdict, reply, service};
pub use subscription::{Incoming, Subscription, take};
pub use teardown::{OwnedNode, limit_exit};
