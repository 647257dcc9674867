//! A scenario's script: what happens when.

use super::BodyBuilder;
use super::linkage::matches;
use crate::error::{Fault, Under};
use crate::files::Layers;
use crate::{Body, Command, InputError, JointGoal, Push, ScriptLine, Sine, Teleop, World, check};
use indexmap::IndexMap;
use lodestone_physics::multibody::DriveMode;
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
    /// By body, and then by joint or input.
    joints: Option<IndexMap<String, IndexMap<String, GoalSpec>>>,
    /// Bodies, by name.
    spawn: Option<IndexMap<String, Value>>,
    /// Values, by dotted path.
    set: Option<IndexMap<String, Value>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GoalSpec {
    position: Option<f64>,
    velocity: Option<f64>,
    effort: Option<f64>,
    voltage: Option<f64>,
    /// For an input.
    value: Option<f64>,
    #[serde(default)]
    over_s: f64,
    sine: Option<Sine>,
}

impl GoalSpec {
    /// One for each of the body's joints or inputs that `pattern` names.
    fn goals(&self, body: &Body, pattern: &str) -> Result<Vec<JointGoal>, Fault> {
        let modes = [DriveMode::Position, DriveMode::Velocity, DriveMode::Effort, DriveMode::Voltage]
            .map(Some)
            .into_iter()
            .chain([None]);
        let values = [self.position, self.velocity, self.effort, self.voltage, self.value];
        let [(mode, target)] =
            modes.zip(values).filter_map(|(mode, value)| Some((mode, value?))).collect::<Vec<_>>()[..]
        else {
            return Err(Fault::new("", "give exactly one of position, velocity, effort, voltage, or an input's value"));
        };
        self.sine.map(|sine| check::positive("sine.period_s", sine.period_s)).transpose()?;
        let (over_s, linkage) = (check::time("over_s", self.over_s)?, &body.mechanism.linkage);
        let names: Vec<&String> = if mode.is_some() {
            linkage.axes.iter().map(|axis| &axis.name).collect()
        } else {
            linkage.inputs.iter().collect()
        };
        let mut names: Vec<&str> =
            names.into_iter().map(String::as_str).filter(|name| !name.is_empty() && matches(pattern, name)).collect();
        // A name that fits nothing goes on, to be refused with the nearest one.
        names.extend(names.is_empty().then_some(pattern));
        let goal = |name: &str| JointGoal { name: name.into(), mode, target, over_s, sine: self.sine };
        names.into_iter().map(goal).map(|goal| goal.index_in(body).under("").map(|_| goal)).collect()
    }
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
            if let (Command::Spawn(body), 0) = (&command, tick) {
                let room = world.check_room(body, world.bodies.iter().map(|body| &body.start.state));
                room.under(key).map_err(|fault| layers.blame(&fault))?;
            }
            world.apply(&command).under(key).map_err(|fault| layers.blame(&fault))?;
            lines.push(ScriptLine { tick, command, may_fail: spec.may_fail, scripted: true });
        }
    }
    Ok(lines)
}

impl LineSpec {
    /// The line's key, and its commands other than spawns.
    fn commands(&self, world: &World, index: usize) -> Result<(&'static str, Vec<Command>), Fault> {
        Ok(match (&self.teleop, &self.push, &self.current, &self.set, &self.spawn, &self.joints) {
            (Some(line), None, None, None, None, None) => {
                let words = shlex::split(line).ok_or_else(|| Fault::new("teleop", "a quote is not closed"))?;
                let command = Teleop::parse(&words).and_then(|teleop| teleop.command(world, format!("script.{index}")));
                ("teleop", vec![command.under("teleop")?.1])
            }
            (None, Some(push), None, None, None, None) => {
                push.for_s.map(|seconds| check::time("push.for_s", seconds)).transpose()?;
                ("push", vec![Command::Push(push.clone())])
            }
            (None, None, Some(currents), None, None, None) => {
                let commands = currents.clone().into_iter().map(|(body, amperes)| Command::Current { body, amperes });
                ("current", commands.collect())
            }
            (None, None, None, Some(values), None, None) => (
                "set",
                vec![Command::Set(values.iter().map(|(path, value)| (path.clone(), value.to_string())).collect())],
            ),
            (None, None, None, None, Some(_), None) => ("spawn", Vec::new()),
            (None, None, None, None, None, Some(bodies)) => {
                let command = |(name, specs): (&String, &IndexMap<String, GoalSpec>)| {
                    let body = &world.bodies[world.find(name).under(name)?];
                    let goals =
                        specs.iter().map(|(pattern, spec)| spec.goals(body, pattern).under(pattern).under(name));
                    Ok(Command::Joints { body: name.clone(), goals: goals.collect::<Result<Vec<_>, _>>()?.concat() })
                };
                ("joints", bodies.iter().map(command).collect::<Result<_, Fault>>().under("joints")?)
            }
            _ => {
                return Err(Fault::new(
                    "",
                    "a script line takes exactly one of teleop, push, current, joints, set or spawn",
                ));
            }
        })
    }
}
