//! The lockstep protocol between the nodes, without its transport.

pub mod backlog;
pub mod batch_writer;
pub mod command_queue;
pub mod registry;
pub mod roster;
pub mod timing;
pub mod wire;
