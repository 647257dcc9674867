//! The `emff` node. It also takes the torques for reaction wheels, which go with the coils.

use crate::participant::{self, Adapter, set_command};
use lodestone_console::Failure;
use lodestone_lockstep::wire::{CommandId, CommandResult};
use lodestone_lockstep::{LockstepClient, ThrottledLog};
use lodestone_messages::lodestone_msgs::{CoilDrives, CoilTones};
use lodestone_messages::std_msgs::Float64MultiArray;
use lodestone_model::{CoilCommand, Command, PlantCommand, World};
use lodestone_ros::{self as ros, NamedValues, ParameterError, Subscription};
use lodestone_sim::{Answer, Tick};
use lodestone_topics::inputs;
use r2r::{Node, QosProfile};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::mem::discriminant;

const CURRENT_PREFIX: &str = "coil_current_a.";
const QOS: QosProfile = QosProfile::default();

/// Computes the force and torque between coils. It takes only --ros-args.
#[derive(clap::Parser)]
#[command(name = "emff", version)]
struct Args {}

#[derive(Default)]
struct EmffNode {
    topics_by_body: BTreeMap<String, CoilTopics>,
    log: ThrottledLog,
    /// The currents that were last commanded, by body and coil.
    currents_a: Vec<Vec<f64>>,
}

struct CoilTopics {
    currents: Subscription<Float64MultiArray>,
    drives: Subscription<CoilDrives>,
    tones: Subscription<CoilTones>,
    wheel_torques: Subscription<Float64MultiArray>,
}

impl CoilTopics {
    fn new(node: &mut Node, body: &str) -> Result<Self, Failure> {
        Ok(Self {
            currents: Subscription::new(node, &format!("/{body}/emff/current"), QOS)?,
            drives: Subscription::new(node, &format!("/{body}/emff/drive"), QOS)?,
            tones: Subscription::new(node, &format!("/{body}/emff/tones"), QOS)?,
            wheel_torques: Subscription::new(node, &format!("/{body}/hw/wheels/command"), QOS)?,
        })
    }

    fn take(&mut self, body: &str) -> Vec<Command> {
        let mut commands = Vec::new();
        if let Some(currents) = self.currents.take() {
            commands.push(Command::coils(body, CoilCommand::Currents(currents.data)));
        }
        if let Some(message) = self.drives.take() {
            let drives = inputs::drives(&message.coils);
            commands.push(Command::coils(body, CoilCommand::Drives(drives)));
        }
        if let Some(message) = self.tones.take() {
            let drives = inputs::drives_with_tones(&message.coils);
            commands.push(Command::coils(body, CoilCommand::Drives(drives)));
        }
        if let Some(torques) = self.wheel_torques.take() {
            commands.push(Command::plant(
                body,
                PlantCommand::WheelTorques(torques.data),
            ));
        }
        commands
    }
}

/// Runs the node until the simulation ends.
pub fn main() -> Result<(), Failure> {
    let Args {} = ros::parse_arguments();
    let node = ros::create_node("emff")?;
    participant::run(node, "/emff".into(), EmffNode::default())
}

impl Adapter for EmffNode {
    fn parameters(&self, world: &World) -> Option<Value> {
        let mut tree = json!(world.settings.emff);
        tree["coil_current_a"] = json!({});
        for (index, body) in world.bodies.iter().enumerate() {
            if !body.coils.is_empty() {
                let at_start = body.start.coil_drive.iter().map(|drive| drive.current_a());
                tree["coil_current_a"][&body.name] = match self.currents_a.get(index) {
                    Some(commanded) => json!(commanded),
                    None => at_start.collect(),
                };
            }
        }
        Some(tree)
    }

    fn parameter_command(&self, values: NamedValues) -> Result<Command, ParameterError> {
        if !values
            .iter()
            .any(|(name, _)| name.starts_with(CURRENT_PREFIX))
        {
            return Ok(set_command(values, |name| format!("emff.{name}")));
        }
        let [(name, value)] = &values[..] else {
            return Err(ParameterError::NotAtomic { what: "a current" });
        };
        let currents_a = match value.as_f64() {
            Some(current_a) => vec![current_a],
            None => {
                serde_json::from_value(value.clone()).map_err(|_| ParameterError::WrongType {
                    name: name.clone(),
                    expected: "amperes, one per coil, such as [13.7]",
                })?
            }
        };
        let body = &name[CURRENT_PREFIX.len()..];
        Ok(Command::coils(body, CoilCommand::Currents(currents_a)))
    }

    fn forward_inputs(
        &mut self,
        node: &mut Node,
        client: &mut LockstepClient,
    ) -> Result<bool, Failure> {
        if let Some(world) = &client.world {
            for body in &world.bodies {
                let has_inputs = !body.coils.is_empty() || !body.wheels.is_empty();
                if has_inputs && !self.topics_by_body.contains_key(&body.name) {
                    let topics = CoilTopics::new(node, &body.name)?;
                    self.topics_by_body.insert(body.name.clone(), topics);
                }
            }
        }
        let mut has_input = false;
        for (body, topics) in &mut self.topics_by_body {
            for command in topics.take(body) {
                let kind = discriminant(&command);
                client.submit_streamed(command, |other| {
                    discriminant(other) == kind && other.body() == Some(body)
                });
                has_input = true;
            }
        }
        Ok(has_input)
    }

    fn on_result(&mut self, _: CommandId, result: CommandResult) -> Result<(), Failure> {
        if let Err(cause) = result {
            self.log.warn(format!("refused: {cause}"));
        }
        Ok(())
    }

    fn on_answer(&mut self, _: &World, _: &Tick, answer: &Answer) {
        let Answer::Emff(answer) = answer else { return };
        self.currents_a.clear();
        for body in &answer.bodies {
            let currents_a = body.coils.iter().map(|coil| coil.commanded.current_a());
            self.currents_a.push(currents_a.collect());
        }
    }

    fn on_end(&mut self) {
        self.currents_a.clear();
    }
}
