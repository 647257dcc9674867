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
pub use facility::install_facility;
pub use formation::FormationSpec;
pub use logic::read_logic;
pub use scenario::ScenarioSpec;
pub use script::{commands_of, read_script};
pub use spawn::{body_of_model, build_spawn, new_body, new_body_of_text};
