//! A scenario's script: what happens when.

use super::BodyBuilder;
use crate::error::{Fault, Under};
use crate::files::Layers;
use crate::{Command, InputError, Push, ScriptLine, Teleop, World, check};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LineSpec {
    #[serde(default)]
    at_s: f64,
    teleop: Option<String>,
    #[serde(default)]
    may_fail: bool,
    push: Option<Push>,
    /// Amperes, by body.
    current: Option<IndexMap<String, Vec<f64>>>,
    /// Bodies, by name.
    spawn: Option<IndexMap<String, Value>>,
    /// Values, by dotted path.
    set: Option<IndexMap<String, Value>>,
}

/// Reads the `count` lines in order of time, and tries each on `world`, which ends as the script leaves it.
pub fn read_script(
    script: &Layers,
    count: usize,
    world: &mut World,
    builder: &mut BodyBuilder,
) -> Result<Vec<ScriptLine>, InputError> {
    let mut specs = Vec::new();
    for index in 0..count {
        let layers = script.at(&index.to_string());
        let spec: LineSpec = layers.parse()?;
        let at_s = check::time("at_s", spec.at_s).map_err(|fault| layers.blame(&fault))?;
        specs.push((world.ticks_in(at_s), index, spec, layers));
    }
    specs.sort_by_key(|line| line.0);

    let mut lines = Vec::new();
    for (tick, index, spec, layers) in specs {
        let (key, mut commands) = spec.commands(world, index).map_err(|fault| layers.blame(&fault))?;
        for name in spec.spawn.iter().flat_map(IndexMap::keys) {
            commands.push(Command::Spawn(Box::new(builder.build(world, name, layers.at("spawn").at(name))?)));
        }
        for command in commands {
            world.apply(&command).under(key).map_err(|fault| layers.blame(&fault))?;
            lines.push(ScriptLine { tick, command, may_fail: spec.may_fail });
        }
    }
    Ok(lines)
}

impl LineSpec {
    /// The line's key, and its commands other than spawns.
    fn commands(&self, world: &World, index: usize) -> Result<(&'static str, Vec<Command>), Fault> {
        Ok(match (&self.teleop, &self.push, &self.current, &self.set, &self.spawn) {
            (Some(line), None, None, None, None) => {
                let words = shlex::split(line).ok_or_else(|| Fault::new("teleop", "a quote is not closed"))?;
                let command = Teleop::parse(&words).and_then(|teleop| teleop.command(world, format!("script.{index}")));
                ("teleop", vec![command.under("teleop")?.1])
            }
            (None, Some(push), None, None, None) => {
                push.for_s.map(|seconds| check::time("push.for_s", seconds)).transpose()?;
                ("push", vec![Command::Push(push.clone())])
            }
            (None, None, Some(currents), None, None) => {
                let commands = currents.clone().into_iter().map(|(body, amperes)| Command::Current { body, amperes });
                ("current", commands.collect())
            }
            (None, None, None, Some(values), None) => (
                "set",
                vec![Command::Set(values.iter().map(|(path, value)| (path.clone(), value.to_string())).collect())],
            ),
            (None, None, None, None, Some(_)) => ("spawn", Vec::new()),
            _ => return Err(Fault::new("", "a script line takes exactly one of teleop, push, current, set or spawn")),
        })
    }
}
