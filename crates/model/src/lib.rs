//! Scenario, model and parameter files, checked and resolved into one [`World`].

mod admission;
mod body;
mod changes;
mod check;
mod command;
mod error;
mod escape;
mod expectation;
mod facility;
mod files;
mod joint_goal;
mod logic;
mod looks;
mod mesh;
mod origin;
mod recording;
mod scenario;
mod settings;
mod spec;
mod tools;
mod touch;
mod visual;
mod world;

pub use body::{Battery, Body, Devices, Frame, Magnetometer, MountedCoil, Start, Surfaces};
pub use check::{name as check_name, parse_numbers, unit_quaternion};
pub use command::{Command, LatchOrder, Malfunction, Push, ScriptLine, Upkeep};
pub use error::{InputError, unknown};
pub use escape::{escape, printable};
pub use expectation::{Expectation, Measure, Measured, Subject, When};
pub use facility::{Facility, FacilityPart, Resonance};
pub use files::{
    Document, decode_text, is_scenario, plan_text, read_file_limited, read_limited, read_yaml, shipped_models,
    shipped_scenarios, shipped_studies,
};
pub use joint_goal::{JointGoal, Sine};
pub use lodestone_flight::{Keep, Zone};
pub use logic::{CLOCKS, Formula, Logic, Rule, Signal, State};
pub use mesh::Mesh;
pub use origin::Origin;
pub use recording::Recording;
pub use scenario::{Scenario, ScenarioSource};
pub use settings::{ContactSettings, EmffSettings, Environment, Settings, TOLERANCE_RANGE};
pub use spec::FormationSpec;
pub use tools::{ARM_HELP, DOCK_HELP, Orders, TELEOP_HELP, Timeouts, Tool, ToolLine};
pub use visual::{Geometry, Visual};
pub use world::{Clock, LogicNames, World};

/// Of scenario and model files, and of the world and commands that a bag holds.
pub const FORMAT_VERSION: u32 = 1;
