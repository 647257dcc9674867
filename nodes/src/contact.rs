//! The `contact` node.

use crate::lockstep::participant::{self, Adapter, set_command};
use crate::ros::{self, parameter_values::Named};
use lodestone_console::Failure;
use lodestone_model::{Command, World};
use serde_json::{Value, json};

/// Gives the simulation its law of contact, and publishes what touched. It takes only --ros-args.
#[derive(clap::Parser)]
#[command(name = "contact", version)]
struct Args {}

struct Contact;

pub fn main() -> Result<(), Failure> {
    let Args {} = ros::parse_arguments();
    participant::run(ros::create_node("contact")?, "/contact".into(), Contact)
}

impl Adapter for Contact {
    fn parameters(&self, world: &World) -> Option<Value> {
        let mut tree = json!(world.settings.contact);
        tree["materials"] = json!(world.settings.materials);
        Some(tree)
    }

    fn command_for(&self, values: Named) -> Result<Command, String> {
        Ok(set_command(
            values,
            |name| if name.starts_with("materials.") { name.into() } else { format!("contact.{name}") },
        ))
    }
}
