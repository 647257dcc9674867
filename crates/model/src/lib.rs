//! Scenario, model and parameter files, checked and resolved into one [`World`].

mod check;
mod error;
mod escape;
mod expectation;
mod files;
mod formula;
mod logic;
mod mesh;
mod numbers;
mod panics;
mod scenario;
mod spec;
mod tools;
mod visual;
mod world;

pub use check::{name as check_name, unit_quaternion};
pub use error::{InputError, InputErrorKind, unknown};
pub use escape::{escape, printable};
pub use expectation::{Expectation, Measure, Measured, Subject, When};
pub use files::{
    Document, addressed_file, file_address, is_scenario, leaves, plan_text, read_file_limited,
    read_limited, read_yaml, shipped_models, shipped_scenarios, shipped_studies, shipped_text,
    use_python_for_xacro,
};
pub use formula::Formula;
pub use lodestone_flight::{Keep, Zone};
pub use logic::{CLOCKS, Logic, Rule, Signal, State};
pub use mesh::Mesh;
pub use numbers::{degrees_warning, looks_like_degrees, parse_numbers, parse_vector};
pub use panics::catch_quietly;
pub use scenario::{Recording, Scenario, ScenarioSource};
pub use spec::FormationSpec;
pub use tools::{ARM_HELP, DOCK_HELP, Orders, TELEOP_HELP, Timeouts, Tool, ToolLine};
pub use visual::{Geometry, Visual};
pub use world::{
    Battery, Body, Clock, Command, ContactSettings, Devices, EmffSettings, Environment, Facility,
    FacilityPart, Frame, JointGoal, LatchOrder, LogicNames, Magnetometer, Malfunction, MountedCoil,
    Origin, Push, Resonance, ScriptLine, Settings, Sine, Start, Surfaces, TOLERANCE_RANGE, Upkeep,
    World,
};

/// Of scenario and model files, and of the world and commands that a bag holds.
pub const FORMAT_VERSION: u32 = 1;
