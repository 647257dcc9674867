//! The parameters of `dynamics`.

use crate::participant::set_command;
use lodestone_console::{Failure, Speed, UpArgs};
use lodestone_lockstep::command_queue::Desk;
use lodestone_lockstep::wire::Ticket;
use lodestone_model::{Scenario, World};
use lodestone_ros::parameter_values::Named;
use lodestone_ros::{ParameterHost, parameter_values};
use serde_json::{Value, json};
use std::path::Path;

/// What is the node's own, and no part of the world.
pub struct Own {
    pub speed: Speed,
    read_only: Value,
}

impl Own {
    pub fn new(scenario: &Scenario, run: &UpArgs, out: Option<&Path>) -> Self {
        let read_only = json!({
            "scenario": run.scenario.clone().unwrap_or_default(),
            "out": out.unwrap_or(Path::new("")),
            "tick_s": scenario.world.tick_s(),
            "seed": scenario.world.seed,
        });
        Self {
            speed: run.speed,
            read_only,
        }
    }
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// `scenario`, `speed` and `out` stand for the flags of those names, and any other parameter for `--set`.
pub fn apply_overrides(node: &r2r::Node, run: &mut UpArgs) -> Result<(), Failure> {
    let mut settings = Vec::new();
    for (name, value) in parameter_values::overrides(node, false)? {
        match name.as_str() {
            "scenario" => run.scenario = Some(text(&value)).filter(|name| !name.is_empty()),
            "speed" => run.speed = text(&value).parse().map_err(Failure::bad_input)?,
            "out" => {
                run.output.out = Some(text(&value))
                    .filter(|path| !path.is_empty())
                    .map(Into::into)
            }
            // ROS has no lists of lists.
            _ if name.ends_with(".inertia_kg_m2")
                && value.as_array().is_some_and(|entries| entries.len() == 9) =>
            {
                settings.push(format!(
                    "{name}={}",
                    json!(Vec::from_iter(
                        value.as_array().into_iter().flat_map(|all| all.chunks(3))
                    ))
                ))
            }
            _ => settings.push(format!("{name}={value}")),
        }
    }
    run.inputs.settings.splice(..0, settings);
    Ok(())
}

pub struct Host<'a> {
    pub own: &'a mut Own,
    pub world: &'a World,
    pub desk: &'a mut Desk,
}

impl ParameterHost for Host<'_> {
    fn trees(&self) -> [Value; 2] {
        let speed = if self.own.speed.0.is_finite() {
            json!(self.own.speed.0)
        } else {
            json!("max")
        };
        let masses = self.world.present().filter(|(_, body)| !body.mechanism.fixed).map(|(_, body)| {
            let mass = body.mechanism.root().mass;
            (
                body.name.clone(),
                json!({"mass_kg": mass.mass_kg, "com_m": mass.com_m, "inertia_kg_m2": mass.inertia_kg_m2.as_slice()}),
            )
        });
        let bodies = serde_json::Map::from_iter(masses);
        [
            json!({"speed": speed, "environment": self.world.settings.environment, "bodies": bodies}),
            self.own.read_only.clone(),
        ]
    }

    fn change(&mut self, values: Named) -> Result<Option<Ticket>, String> {
        match &values[..] {
            _ if values.iter().all(|(name, _)| name != "speed") => Ok(Some(
                self.desk
                    .submit_own(set_command(values, |name| name.into())),
            )),
            [(_, speed)] => {
                self.own.speed = text(speed).parse()?;
                Ok(None)
            }
            _ => Err("speed cannot be set atomically with another value".into()),
        }
    }
}
