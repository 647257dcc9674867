//! The 3D view: a server on the loopback address, and its page.
//!
//! The page is sent one scene, made from the world, and then frames, made from the public topics.
//! So a bag and a live graph look the same.

mod frames;
mod guard;
mod live;
mod replay;
mod run_frames;
mod scene;
mod server;
mod tracked;
mod trails;

pub use frames::{DrawnTopic, UndecodableMessage, drawn_topics};
pub use live::LiveView;
pub use replay::Replay;
pub use server::{PortError, ViewServer, ViewSource};
