//! The protocol that keeps Lodestone's nodes in lockstep, without its transport.
//!
//! The `dynamics` node is the server, and every other node is a client. In each tick the server
//! sends a [`wire::TickRequest`], every participant sends a [`wire::TickReply`], and the finished
//! tick goes to the recorder in a [`wire::TickBatch`]. Between ticks, clients send commands in
//! their [`wire::Heartbeat`], and hear what became of them in a [`wire::Notice`].
//!
//! Any message may be lost or come twice, so each is repeated until it is answered.

mod backlog;
mod batch_writer;
mod client;
mod command_queue;
mod registry;
mod roster;
mod server;
mod timing;
pub mod wire;

pub use backlog::RecordingError;
pub use batch_writer::{BatchWriter, CloseError};
pub use client::{ACTIVE_FOR, ClientError, ClientEvent, LockstepClient};
pub use command_queue::{CommandOrigin, CommandQueue};
pub use registry::NodeRegistry;
pub use roster::Roster;
pub use server::LockstepServer;
pub use timing::{IDLE_POLL, POLL, RateLimiter, ThrottledLog};
