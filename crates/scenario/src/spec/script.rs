//! A scenario's script: what happens when.

use super::magnetic::DriveSpec;
use super::manipulator::OrderSpec;
use super::{BodyBuilder, FormationSpec};
use indexmap::IndexMap;
use lodestone_flight::Navigation;
use lodestone_input::{Fault, InputError, Layer, Layers, Under};
use lodestone_model::check::matches;
use lodestone_model::{
    Body, CoilCommand, Command, JointGoal, LatchOrder, Malfunction, PlantCommand, Push, ScriptLine,
    Sine, SpawnOrigin, World, WorldCommand, check,
};
use lodestone_physics::multibody::DriveMode;
use lodestone_teleop::Tool;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LineSpec {
    #[serde(default)]
    at_s: f64,
    teleop: Option<String>,
    arm: Option<String>,
    dock: Option<String>,
    /// By body, and then by latch.
    latch: Option<IndexMap<String, IndexMap<String, LatchOrder>>>,
    fault: Option<FaultSpec>,
    delete: Option<String>,
    #[serde(default)]
    may_fail: bool,
    push: Option<PushSpec>,
    /// Amperes, by body.
    current: Option<IndexMap<String, Vec<f64>>>,
    /// These two are by body too.
    drive: Option<IndexMap<String, Vec<DriveSpec>>>,
    wheels: Option<IndexMap<String, Vec<f64>>>,
    formation: Option<FormationSpec>,
    manipulator: Option<OrderSpec>,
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
    over_s: Option<f64>,
    #[serde(default)]
    smooth: bool,
    sine: Option<Sine>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FaultSpec {
    body: String,
    /// From 1, with thrusters after nozzles.
    nozzle: Option<usize>,
    stuck_at: Option<f64>,
    #[serde(default)]
    dead: bool,
    #[serde(default)]
    mended: bool,
    known: Option<bool>,
    lose_fix_for_s: Option<f64>,
}

impl FaultSpec {
    /// It is no error, so that one script can be flown both on the filter and on the true state.
    fn notice(&self, world: &World) -> Option<String> {
        let (_, _, vehicle) = world.robot(Some(&self.body)).ok()?;
        let is_idle = self.lose_fix_for_s.is_some() && vehicle.navigation == Navigation::Truth;
        is_idle.then(|| {
            format!(
                "lose_fix_for_s has no meaning for {}, which has `navigation: truth`",
                self.body
            )
        })
    }

    fn command(&self) -> Result<Command, Fault> {
        let stuck = |number: usize, opening| Malfunction::Stuck {
            nozzle: number.wrapping_sub(1),
            opening,
            is_known: self.known.unwrap_or(true),
        };
        let failure = match (
            self.nozzle,
            self.stuck_at,
            self.dead,
            self.mended,
            self.lose_fix_for_s,
        ) {
            (Some(number), Some(opening), false, false, None) => {
                stuck(number, Some(check::between("stuck_at", opening, 0.0, 1.0)?))
            }
            (Some(number), None, true, false, None) => stuck(number, Some(0.0)),
            (Some(number), None, false, true, None) => stuck(number, None),
            (None, None, false, false, Some(_)) if self.known.is_some() => {
                return Err(Fault::new("known", "this goes with a `nozzle`"));
            }
            (None, None, false, false, Some(for_s)) => Malfunction::LoseFix {
                for_s: check::time("lose_fix_for_s", for_s)?,
            },
            _ => {
                return Err(Fault::new(
                    "",
                    "give a `nozzle` with one of stuck_at, dead or mended; or else lose_fix_for_s",
                ));
            }
        };
        Ok(Command::plant(
            self.body.clone(),
            PlantCommand::Fail(failure),
        ))
    }
}

impl GoalSpec {
    /// One for each of the body's joints or inputs that `pattern` names.
    fn goals(&self, body: &Body, pattern: &str) -> Result<Vec<JointGoal>, Fault> {
        let modes = [
            DriveMode::Position,
            DriveMode::Velocity,
            DriveMode::Effort,
            DriveMode::Voltage,
        ]
        .map(Some)
        .into_iter()
        .chain([None]);
        let values = [
            self.position,
            self.velocity,
            self.effort,
            self.voltage,
            self.value,
        ];
        let [(mode, target)] = modes
            .zip(values)
            .filter_map(|(mode, value)| Some((mode, value?)))
            .collect::<Vec<_>>()[..]
        else {
            return Err(Fault::new(
                "",
                "give exactly one of position, velocity, effort, voltage, or an input's value",
            ));
        };
        if self.smooth && self.over_s.is_none() {
            return Err(Fault::new("smooth", "this goes with `over_s`"));
        }
        self.sine
            .map(|sine| check::positive("sine.period_s", sine.period_s))
            .transpose()?;
        let (over_s, linkage) = (
            check::time("over_s", self.over_s.unwrap_or(0.0))?,
            &body.mechanism.linkage,
        );
        let names: Vec<&String> = if mode.is_some() {
            linkage.axes.iter().map(|axis| &axis.name).collect()
        } else {
            linkage.inputs.iter().collect()
        };
        let mut names: Vec<&str> = names
            .into_iter()
            .map(String::as_str)
            .filter(|name| !name.is_empty() && matches(pattern, name))
            .collect();
        // A name that fits nothing goes on, to be refused with the nearest one.
        names.extend(names.is_empty().then_some(pattern));
        let goal = |name: &str| JointGoal {
            name: name.into(),
            mode,
            target,
            over_s,
            is_smooth: self.smooth,
            sine: self.sine,
        };
        names
            .into_iter()
            .map(goal)
            .map(|goal| goal.index_in(body).under("").map(|_| goal))
            .collect()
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
        let (key, mut commands) = spec
            .commands(world, &format!("script.{index}"), &layers, builder)
            .map_err(|fault| layers.blame(&fault))?;
        if spec.may_fail && commands.iter().all(|command| command.goal_id().is_none()) {
            return Err(layers.blame(&Fault::new(
                "may_fail",
                "only a goal can fail, and this line gives none",
            )));
        }
        for name in spec.spawn.iter().flat_map(IndexMap::keys) {
            commands.push(Command::World(WorldCommand::Spawn(Box::new(
                builder.build(world, name, layers.at("spawn").at(name))?,
            ))));
        }
        for command in commands {
            if let (Command::World(WorldCommand::Spawn(body)), 0) = (&command, tick) {
                let room = world.try_room(body, world.bodies.iter().map(|body| &body.start.state));
                builder.warn(room.under(key).map_err(|fault| layers.blame(&fault))?);
            }
            world
                .try_apply(&command)
                .under(key)
                .map_err(|fault| layers.blame(&fault))?;
            lines.push(ScriptLine {
                tick,
                command,
                may_fail: spec.may_fail,
                scripted: true,
            });
        }
    }
    Ok(lines)
}

/// A line that has no time of its own. It is tried on `world`.
pub fn read_line(
    layers: &Layers,
    goal_id: &str,
    world: &mut World,
    builder: &mut BodyBuilder,
) -> Result<Vec<Command>, InputError> {
    let (spec, blame) = (layers.parse::<LineSpec>()?, |fault: Fault| {
        layers.blame(&fault)
    });
    if spec.at_s != 0.0 || spec.may_fail || spec.spawn.is_some() || spec.delete.is_some() {
        return Err(blame(Fault::new(
            "",
            "a state's line takes no at_s, may_fail, spawn or delete",
        )));
    }
    let (key, commands) = spec
        .commands(world, goal_id, layers, builder)
        .map_err(blame)?;
    commands
        .iter()
        .try_for_each(|command| world.try_apply(command))
        .under(key)
        .map_err(blame)?;
    Ok(commands)
}

/// What a script's line with these keys would command now. Also returns warnings.
pub fn commands_of(
    world: &World,
    keys: Value,
    goal_id: &str,
) -> Result<(Vec<Command>, Vec<String>), InputError> {
    let layers = Layers(vec![Layer::value("command".into(), keys)]);
    let (spec, blame) = (layers.parse::<LineSpec>()?, |fault: Fault| {
        layers.blame(&fault)
    });
    if spec.at_s != 0.0 || spec.may_fail {
        return Err(blame(Fault::new(
            "",
            "it acts now, and takes no at_s or may_fail",
        )));
    }
    let mut builder = BodyBuilder::new(Default::default());
    let mut commands = spec
        .commands(world, goal_id, &layers, &mut builder)
        .map_err(blame)?
        .1;
    let mut warnings = builder.finish().1;
    for (name, keys) in spec.spawn.iter().flatten() {
        let keys = keys
            .as_object()
            .ok_or_else(|| Fault::new("", "expected a body's keys"));
        let settings = keys
            .under(name)
            .under("spawn")
            .map_err(blame)?
            .iter()
            .map(|own| format!("{}={}", own.0, own.1));
        let origin = SpawnOrigin {
            pose: "0 0 0".into(),
            settings: settings.collect(),
            ..SpawnOrigin::default()
        };
        let (body, own) = super::build_spawn(origin, world, name)?;
        commands.push(Command::World(WorldCommand::Spawn(body.into())));
        warnings.extend(own);
    }
    Ok((commands, warnings))
}

impl LineSpec {
    /// The line's key, and its commands other than spawns.
    fn commands(
        &self,
        world: &World,
        goal_id: &str,
        layers: &Layers,
        builder: &mut BodyBuilder,
    ) -> Result<(&'static str, Vec<Command>), Fault> {
        let mut of_tool = |tool: Tool, key: &str, line: &String| {
            let words =
                shlex::split(line).ok_or_else(|| Fault::new("", "a quote is not closed"))?;
            let line = tool.parse(&words).under("")?;
            if line.record_to.is_some() || line.timeouts.deadline_s.is_some() {
                return Err(Fault::new(
                    "",
                    "-rec and -deadline have no meaning in a script",
                ));
            }
            let orders = line
                .orders_from(world, goal_id, &layers.folder_of(key), builder.archive())
                .under("")?;
            builder.warn(orders.notices);
            Ok(orders.commands)
        };
        let push = |push: &PushSpec| {
            push.for_s
                .map(|seconds| check::time("for_s", seconds))
                .transpose()
                .map(|_| vec![push.command()])
        };
        let formation = |spec: &FormationSpec| Ok(vec![spec.command(goal_id.into()).under("")?]);
        let set = |values: &IndexMap<String, Value>| {
            Ok(vec![Command::World(WorldCommand::Set(
                values
                    .iter()
                    .map(|(path, value)| (path.clone(), value.to_string()))
                    .collect(),
            ))])
        };
        let joints = |(name, specs): (&String, &IndexMap<String, GoalSpec>)| {
            let body = &world.bodies[world.find(name).under(name)?];
            let goals = specs
                .iter()
                .map(|(pattern, spec)| spec.goals(body, pattern).under(pattern).under(name));
            Ok(Command::plant(
                name.clone(),
                PlantCommand::Joints(goals.collect::<Result<Vec<_>, _>>()?.concat()),
            ))
        };
        let kinds = [
            (
                "teleop",
                self.teleop
                    .as_ref()
                    .map(|line| of_tool(Tool::Teleop, "teleop", line)),
            ),
            (
                "arm",
                self.arm
                    .as_ref()
                    .map(|line| of_tool(Tool::Arm, "arm", line)),
            ),
            (
                "dock",
                self.dock
                    .as_ref()
                    .map(|line| of_tool(Tool::Dock, "dock", line)),
            ),
            (
                "latch",
                self.latch
                    .as_ref()
                    .map(|bodies| Ok(bodies.iter().flat_map(latch_commands).collect())),
            ),
            ("push", self.push.as_ref().map(push)),
            (
                "current",
                by_body(&self.current, |body, amperes| {
                    Command::coils(body, CoilCommand::Currents(amperes))
                }),
            ),
            (
                "drive",
                by_body(&self.drive, |body, drives| {
                    Command::coils(body, CoilCommand::Drives(DriveSpec::drives(&drives)))
                }),
            ),
            (
                "wheels",
                by_body(&self.wheels, |body, torques_n_m| {
                    Command::plant(body, PlantCommand::WheelTorques(torques_n_m))
                }),
            ),
            ("formation", self.formation.as_ref().map(formation)),
            (
                "joints",
                self.joints
                    .as_ref()
                    .map(|bodies| bodies.iter().map(joints).collect()),
            ),
            (
                "manipulator",
                self.manipulator
                    .as_ref()
                    .map(|order| Ok(vec![order.command()?])),
            ),
            (
                "fault",
                self.fault.as_ref().map(|fault| Ok(vec![fault.command()?])),
            ),
            ("set", self.set.as_ref().map(set)),
            ("spawn", self.spawn.as_ref().map(|_| Ok(Vec::new()))),
            (
                "delete",
                self.delete
                    .clone()
                    .map(|body| Ok(vec![Command::World(WorldCommand::Delete { body })])),
            ),
        ];
        builder.warn(
            self.fault
                .iter()
                .filter_map(|fault| fault.notice(world))
                .collect(),
        );
        let keys = kinds.each_ref().map(|kind| kind.0).join(", ");
        let mut given = kinds
            .into_iter()
            .filter_map(|(key, commands)| Some((key, commands?)));
        match (given.next(), given.next()) {
            (Some((key, commands)), None) => Ok((key, commands.under(key)?)),
            _ => Err(Fault::new(
                "",
                format!("a script line takes exactly one of {keys}"),
            )),
        }
    }
}

fn latch_commands((body, orders): (&String, &IndexMap<String, LatchOrder>)) -> Vec<Command> {
    let command = |(latch, order): (&String, &LatchOrder)| Command::Latch {
        body: body.clone(),
        latch: latch.clone(),
        order: *order,
    };
    orders.iter().map(command).collect()
}

fn by_body<T: Clone>(
    all: &Option<IndexMap<String, T>>,
    command: fn(String, T) -> Command,
) -> Option<Result<Vec<Command>, Fault>> {
    all.clone().map(|all| {
        Ok(all
            .into_iter()
            .map(|(body, own)| command(body, own))
            .collect())
    })
}

/// A load on a body. It acts at the centre of mass of the root link, or at the origin of `link`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PushSpec {
    body: String,
    link: Option<String>,
    #[serde(default)]
    force_n: lodestone_physics::Vec3,
    #[serde(default)]
    torque_n_m: lodestone_physics::Vec3,
    #[serde(default)]
    axes: lodestone_physics::step::Axes,
    /// Without it, the load lasts to the end of the run.
    for_s: Option<f64>,
}

impl PushSpec {
    fn command(&self) -> Command {
        let push = Push {
            link: self.link.clone(),
            force_n: self.force_n,
            torque_n_m: self.torque_n_m,
            axes: self.axes,
            for_s: self.for_s,
        };
        Command::plant(&self.body, PlantCommand::Push(push))
    }
}
