//! Programs that start a graph, or talk to one and then end.

pub mod echo;
pub mod goal;
pub mod play;
pub mod robots;
mod session;
pub mod spawn;
pub mod table;
pub mod up;
pub mod view;
