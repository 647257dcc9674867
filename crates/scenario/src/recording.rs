//! Turns what a bag holds of a run back into a scenario, as it was or with other values.

use lodestone_files::ReadFiles;
use lodestone_input::{InputError, Layer, leaves};
use lodestone_model::{
    Clock, CoilCommand, Command, Origin, Scenario, ScriptLine, World, WorldCommand,
};
use serde_json::Value;

const NO_FILES: &str = "this bag holds its world but not the files that it was made from";

pub struct Recording {
    /// As the first tick had it.
    pub world: World,
    /// In order, those of the script included.
    pub commands: Vec<ScriptLine>,
}

/// One value of a `--set`, which may have given a whole map.
struct Change {
    path: String,
    value: Value,
}

fn path_of(setting: &str) -> &str {
    setting.split('=').next().unwrap_or_default().trim()
}

impl Change {
    fn all_of(setting: &str) -> Result<Vec<Self>, InputError> {
        let change = |(path, value): (String, &Value)| Self {
            path: path.trim_start_matches('.').into(),
            value: value.clone(),
        };
        Ok(leaves("", Layer::assignment(setting)?.tree())
            .into_iter()
            .map(change)
            .collect())
    }

    /// The rest of its path, if it is `path` or lies below it.
    fn within(&self, path: &str) -> Option<&str> {
        self.path
            .strip_prefix(path)
            .filter(|rest| rest.is_empty() || rest.starts_with('.'))
            .map(|rest| rest.trim_start_matches('.'))
    }

    fn of_body(&self, name: &str) -> Option<&str> {
        self.within(&format!("bodies.{name}"))
    }

    fn is_undone_by(&self, command: &Command) -> bool {
        match command {
            Command::World(WorldCommand::Set(later)) => {
                later.iter().any(|(path, _)| self.within(path).is_some())
            }
            Command::Coils {
                body,
                command: CoilCommand::Currents(_),
            }
            | Command::Coils {
                body,
                command: CoilCommand::Drives(_),
            } => [
                format!("bodies.{body}.coil_current_a"),
                format!("bodies.{body}.coil_drive"),
                format!("emff.coil_current_a.{body}"),
            ]
            .iter()
            .any(|path| self.within(path).is_some()),
            _ => false,
        }
    }
}

impl Recording {
    /// Each of `settings` is `dotted.path=value`. The scenario's script gains the outside commands, each at its time.
    pub fn scenario(&self, settings: &[String]) -> Result<Scenario, InputError> {
        let changes: Vec<Change> = settings
            .iter()
            .map(|setting| Change::all_of(setting))
            .collect::<Result<Vec<_>, _>>()?
            .into_iter()
            .flatten()
            .collect();
        let has_files = !self.world.origin.version.is_empty();
        let mut scenario = if has_files {
            self.of_files(settings)?
        } else {
            self.of_world_alone(settings)?
        };
        // With nobody to wait for, the real-time clock would only make it slow.
        scenario.world.clock = Clock::Lockstep;
        // What they answered is among the commands.
        scenario.guests.clear();
        for change in &changes {
            let mut undone_at = None;
            for line in scenario
                .script
                .iter_mut()
                .filter(|line| change.is_undone_by(&line.command))
            {
                match &mut line.command {
                    // A value that is asked for holds, even if a parameter was changed while the run went on.
                    Command::World(WorldCommand::Set(later)) if !line.scripted => {
                        later.push((change.path.clone(), change.value.to_string()))
                    }
                    _ => undone_at = undone_at.or(Some(scenario.world.time_s(line.tick))),
                }
            }
            let warning = |time_s| {
                format!(
                    "{} holds only until a command changes it, at {time_s} s",
                    change.path
                )
            };
            scenario.warnings.extend(undone_at.map(warning));
        }
        if !changes.is_empty() {
            build_spawns_again(&mut scenario, &changes)?;
        }
        Ok(scenario)
    }

    /// Whether `settings` give the run another length.
    pub fn changes_duration(settings: &[String]) -> bool {
        settings
            .iter()
            .any(|setting| path_of(setting) == "duration_s")
    }

    fn of_files(&self, settings: &[String]) -> Result<Scenario, InputError> {
        let outside = self.commands.iter().filter(|line| !line.scripted);
        let mut origin = Origin::clone(&self.world.origin);
        origin.archive.allow_xacro_for(settings);
        for setting in settings {
            let changes = Change::all_of(setting)?;
            let spawn_of = |change: &Change| {
                self.commands
                    .iter()
                    .find(|line| matches!(&line.command, Command::World(WorldCommand::Spawn(body)) if change.of_body(&body.name).is_some()))
            };
            if changes
                .iter()
                .filter_map(spawn_of)
                .any(|line| line.scripted)
            {
                let cause = "the script spawns this body, so its keys are under script.LINE.spawn.NAME, with lines counted from 0";
                return Err(InputError::new(format!("--set {setting}"), cause));
            }
            let (of_spawns, own): (Vec<_>, Vec<_>) = changes
                .iter()
                .partition(|change| spawn_of(change).is_some());
            let one_by_one = own
                .iter()
                .map(|change| format!("{}={}", change.path, change.value));
            origin.settings.extend(if of_spawns.is_empty() {
                vec![setting.clone()]
            } else {
                one_by_one.collect()
            });
        }
        let mut scenario = crate::load::load(origin)?;
        let tick_ns = scenario.world.tick_ns;
        let at_same_time = |line: &ScriptLine| ScriptLine {
            tick: line
                .tick
                .saturating_mul(self.world.tick_ns)
                .div_ceil(tick_ns),
            ..line.clone()
        };
        scenario.script.extend(outside.clone().map(at_same_time));
        // The sort is stable, and in each tick the script went first.
        scenario.script.sort_by_key(|line| line.tick);
        Ok(scenario)
    }

    /// For a bag of the first release, or of a run whose time was reset. Only what can change in a running world can be set.
    fn of_world_alone(&self, settings: &[String]) -> Result<Scenario, InputError> {
        let mut world = self.world.clone();
        for setting in settings {
            let value = setting.split_once('=').map(|parts| parts.1);
            let value = value.ok_or_else(|| {
                InputError::new(format!("--set {setting}"), "expected path=value")
            })?;
            let change = Command::World(WorldCommand::Set(vec![(
                path_of(setting).into(),
                value.into(),
            )]));
            world
                .apply(&change)
                .map_err(|cause| InputError::new(NO_FILES, cause))?;
        }
        let is_in_world = |line: &&ScriptLine| {
            line.tick == 0
                && matches!(
                    line.command,
                    Command::World(WorldCommand::Spawn(_))
                        | Command::World(WorldCommand::Set(_))
                        | Command::World(WorldCommand::Delete { .. })
                )
        };
        let script = self
            .commands
            .iter()
            .filter(|line| !is_in_world(line))
            .cloned()
            .collect();
        Ok(Scenario {
            name: "rerun".into(),
            world,
            last_tick: None,
            script,
            logic: Default::default(),
            expectations: Vec::new(),
            guests: Vec::new(),
            warnings: Vec::new(),
        })
    }
}

/// Each in the world as it then is, since that gives a robot its parameters.
fn build_spawns_again(scenario: &mut Scenario, changes: &[Change]) -> Result<(), InputError> {
    let is_removed = |name: &str| {
        changes
            .iter()
            .any(|change| change.of_body(name) == Some("") && change.value.is_null())
    };
    scenario
        .script
        .retain(|line| !matches!(&line.command, Command::World(WorldCommand::Spawn(body)) if is_removed(&body.name)));
    let mut world = scenario.world.clone();
    for line in &mut scenario.script {
        if let Command::World(WorldCommand::Spawn(body)) = &mut line.command
            && let Some(mut origin) = body.origin.take()
        {
            let own =
                |change: &Change| Some(format!("{}={}", change.of_body(&body.name)?, change.value));
            let settings: Vec<String> = changes.iter().filter_map(own).collect();
            origin.archive.allow_xacro_for(&settings);
            origin.settings.extend(settings);
            let (rebuilt, warnings) = crate::spec::build_spawn(*origin, &world, &body.name)?;
            scenario.warnings.extend(warnings);
            **body = rebuilt;
        }
        // The run itself reports a command that no longer fits.
        let _ = world.apply(&line.command);
    }
    Ok(())
}
