//! The `emff` node.

use crate::lockstep::Link;
use crate::lockstep::participant::{self, Adapter, set_command};
use crate::ros::{self, Subscription, parameter_values::Named};
use lodestone_console::Failure;
use lodestone_messages::std_msgs::Float64MultiArray;
use lodestone_model::{Body, Command, World};
use lodestone_sim::{Answer, Tick};
use r2r::{Node, QosProfile};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

const CURRENT_PREFIX: &str = "coil_current_a.";

/// Computes the force and torque between coils. It takes only --ros-args.
#[derive(clap::Parser)]
#[command(name = "emff", version)]
struct Args {}

#[derive(Default)]
struct Emff {
    /// By body name.
    inputs: BTreeMap<String, Subscription<Float64MultiArray>>,
    /// As last answered, by body and coil.
    currents_a: Vec<Vec<f64>>,
}

pub fn main() -> Result<(), Failure> {
    let Args {} = ros::parse_arguments();
    participant::run(ros::create_node("emff")?, "/emff".into(), Emff::default())
}

fn with_coils(world: &World) -> impl Iterator<Item = (usize, &Body)> {
    world.bodies.iter().enumerate().filter(|(_, body)| !body.coils.is_empty())
}

impl Adapter for Emff {
    fn parameters(&self, world: &World) -> Option<Value> {
        let currents = with_coils(world).map(|(index, body)| {
            (body.name.clone(), json!(self.currents_a.get(index).unwrap_or(&body.start.coil_current_a)))
        });
        let mut tree = json!(world.settings.emff);
        tree["coil_current_a"] = currents.collect::<Map<_, _>>().into();
        Some(tree)
    }

    fn command_for(&self, values: Named) -> Result<Command, String> {
        match &values[..] {
            _ if values.iter().all(|(name, _)| !name.starts_with(CURRENT_PREFIX)) => {
                Ok(set_command(values, |name| format!("emff.{name}")))
            }
            [(name, value)] => {
                let amperes =
                    value.as_f64().map(|one| vec![one]).or_else(|| serde_json::from_value(value.clone()).ok());
                let amperes =
                    amperes.ok_or_else(|| format!("{name}: expected amperes, one per coil, such as [13.7]"))?;
                Ok(Command::Current { body: name[CURRENT_PREFIX.len()..].into(), amperes })
            }
            _ => Err("a current cannot be set atomically with another value".into()),
        }
    }

    fn forward_inputs(&mut self, node: &mut Node, link: &mut Link) -> Result<bool, Failure> {
        for (_, body) in link.world.iter().flat_map(|world| with_coils(world)) {
            if !self.inputs.contains_key(&body.name) {
                let input = Subscription::new(node, &format!("/{}/emff/current", body.name), QosProfile::default())?;
                self.inputs.insert(body.name.clone(), input);
            }
        }
        let mut arrived = false;
        for (name, input) in &mut self.inputs {
            if let Some(message) = input.take() {
                let alike = |other: &Command| matches!(other, Command::Current { body, .. } if body == name);
                link.submit_latest(Command::Current { body: name.clone(), amperes: message.data }, alike);
                arrived = true;
            }
        }
        Ok(arrived)
    }

    fn on_answer(&mut self, _: &World, _: &Tick, answer: &Answer) {
        if let Answer::Emff(answer) = answer {
            self.currents_a.clone_from(&answer.currents_a);
        }
    }

    fn on_end(&mut self, _: &mut Node) {
        self.currents_a.clear();
    }
}
