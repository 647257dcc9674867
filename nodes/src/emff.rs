//! The `emff` node. It also takes the torques for reaction wheels, which go with the coils.

use crate::participant;
use crate::participant::{Adapter, set_command};
use lodestone_console::Failure;
use lodestone_lockstep::wire::{Ticket, Verdict};
use lodestone_messages::lodestone_msgs::CoilDrives;
use lodestone_messages::std_msgs::Float64MultiArray;
use lodestone_model::{Body, CoilCommand, Command, PlantCommand, World};
use lodestone_physics::{BodyId, with_body_ids};
use lodestone_ros as ros;
use lodestone_ros::Link;
use lodestone_ros::parameter_values::Named;
use lodestone_ros::{Complaints, Subscription};
use lodestone_sim::{Answer, EmffReport, Tick};
use r2r::{Node, QosProfile};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use std::mem::discriminant;

const CURRENT_PREFIX: &str = "coil_current_a.";

/// Computes the force and torque between coils. It takes only --ros-args.
#[derive(clap::Parser)]
#[command(name = "emff", version)]
struct Args {}

#[derive(Default)]
struct Emff {
    /// By body name.
    inputs: BTreeMap<String, Inputs>,
    complaints: Complaints,
    /// As last commanded, by body and coil.
    currents_a: Vec<Vec<f64>>,
}

struct Inputs {
    currents: Subscription<Float64MultiArray>,
    drives: Subscription<CoilDrives>,
    wheel_torques: Subscription<Float64MultiArray>,
}

impl Inputs {
    fn new(node: &mut Node, body: &str) -> Result<Self, Failure> {
        let topic = |name: &str| format!("/{body}/{name}");
        Ok(Self {
            currents: Subscription::new(node, &topic("emff/current"), QosProfile::default())?,
            drives: Subscription::new(node, &topic("emff/drive"), QosProfile::default())?,
            wheel_torques: Subscription::new(
                node,
                &topic("hw/wheels/command"),
                QosProfile::default(),
            )?,
        })
    }

    fn take(&mut self, body: &str) -> [Option<Command>; 3] {
        [
            self.currents
                .take()
                .map(|own| Command::coils(body, CoilCommand::Currents(own.data))),
            self.drives.take().map(|own| {
                Command::coils(body, CoilCommand::Drives(ros::inputs::drives(&own.coils)))
            }),
            self.wheel_torques
                .take()
                .map(|own| Command::plant(body, PlantCommand::WheelTorques(own.data))),
        ]
    }
}

pub fn main() -> Result<(), Failure> {
    let Args {} = ros::parse_arguments();
    participant::run(ros::create_node("emff")?, "/emff".into(), Emff::default())
}

fn with_coils(world: &World) -> impl Iterator<Item = (BodyId, &Body)> {
    with_body_ids(&world.bodies).filter(|(_, body)| !body.coils.is_empty())
}

impl Adapter for Emff {
    fn parameters(&self, world: &World) -> Option<Value> {
        let currents = with_coils(world).map(|(index, body)| {
            let currents_a = match self.currents_a.get(index.0) {
                Some(commanded) => json!(commanded),
                None => body
                    .start
                    .coil_drive
                    .iter()
                    .map(|drive| drive.current_a)
                    .collect(),
            };
            (body.name.clone(), currents_a)
        });
        let mut tree = json!(world.settings.emff);
        tree["coil_current_a"] = currents.collect::<Map<_, _>>().into();
        Some(tree)
    }

    fn command_for(&self, values: Named) -> Result<Command, String> {
        match &values[..] {
            _ if values
                .iter()
                .all(|(name, _)| !name.starts_with(CURRENT_PREFIX)) =>
            {
                Ok(set_command(values, |name| format!("emff.{name}")))
            }
            [(name, value)] => {
                let amperes = value
                    .as_f64()
                    .map(|one| vec![one])
                    .or_else(|| serde_json::from_value(value.clone()).ok());
                let amperes = amperes.ok_or_else(|| {
                    format!("{name}: expected amperes, one per coil, such as [13.7]")
                })?;
                Ok(Command::coils(
                    &name[CURRENT_PREFIX.len()..],
                    CoilCommand::Currents(amperes),
                ))
            }
            _ => Err("a current cannot be set atomically with another value".into()),
        }
    }

    fn forward_inputs(&mut self, node: &mut Node, link: &mut Link) -> Result<bool, Failure> {
        let bodies = link.world.iter().flat_map(|world| &world.bodies);
        for body in bodies.filter(|body| !body.coils.is_empty() || !body.devices.wheels.is_empty())
        {
            if !self.inputs.contains_key(&body.name) {
                self.inputs
                    .insert(body.name.clone(), Inputs::new(node, &body.name)?);
            }
        }
        let mut arrived = false;
        for (name, inputs) in &mut self.inputs {
            for command in inputs.take(name).into_iter().flatten() {
                let kind = discriminant(&command);
                link.submit_latest(command, |other| {
                    discriminant(other) == kind && other.body() == Some(name)
                });
                arrived = true;
            }
        }
        Ok(arrived)
    }

    fn on_verdict(&mut self, _: Ticket, verdict: Verdict) -> Result<(), Failure> {
        verdict.unwrap_or_else(|cause| self.complaints.warn(format!("refused: {cause}")));
        Ok(())
    }

    fn on_answer(&mut self, _: &World, _: &Tick, answer: &Answer) {
        if let Answer::Emff(answer) = answer {
            let commanded = |own: &EmffReport| {
                own.coils
                    .iter()
                    .map(|coil| coil.commanded.current_a)
                    .collect()
            };
            self.currents_a = answer.bodies.iter().map(commanded).collect();
        }
    }

    fn on_end(&mut self, _: &mut Node) {
        self.currents_a.clear();
    }
}
