//! What the keys of scenario and model files are, and what they become.

mod body;
mod expect;
mod facility;
mod fittings;
mod formation;
mod hardware;
mod linkage;
mod logic;
mod magnetic;
mod manipulator;
mod measure;
mod models;
mod scenario;
mod script;
mod shapes;
mod spawn;
mod surfaces;

pub use body::BodyBuilder;
pub use formation::FormationSpec;
pub use logic::read_logic;
pub use scenario::ScenarioSpec;
pub use script::read_script;
