//! What a tool's command line comes to.

use lodestone_model::Command;

/// What a command line asks of the simulation.
pub struct Orders {
    pub robot: String,
    pub commands: Vec<Command>,
    /// What it asked for that has no meaning here.
    pub notices: Vec<String>,
}
