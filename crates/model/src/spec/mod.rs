//! What the keys of scenario and model files are, and what they become.

mod body;
mod expect;
mod fittings;
mod formation;
mod hardware;
mod linkage;
mod logic;
mod magnetic;
mod manipulator;
mod measure;
mod models;
mod script;
mod shapes;
mod surfaces;

pub use body::BodyBuilder;
pub use expect::ExpectSpec;
pub use formation::FormationSpec;
pub use hardware::check_flight_for;
pub use logic::read_logic;
pub use script::read_script;
