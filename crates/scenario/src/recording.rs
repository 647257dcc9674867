//! Turns what a bag holds of a run back into a scenario, as it was or with other values.

use crate::body::build_spawn;
use lodestone_files::ReadFiles;
use lodestone_input::{InputError, Layer, leaves};
use lodestone_model::{Body, Clock, Command, Origin, Scenario, ScriptLine, World, WorldCommand};
use serde_json::Value;

const NO_FILES: &str = "this bag holds its world but not the files that it was made from";

/// All that is needed to simulate a recorded run again.
pub struct Recording {
    /// The world as the first tick had it.
    pub world: World,
    /// Every command of the run in order, including those of the script.
    pub commands: Vec<ScriptLine>,
}

/// One value of a `--set`, which may have given a whole map.
struct Override {
    path: String,
    value: Value,
}

impl Override {
    /// Splits a `dotted.path=value` setting into its single values.
    fn parse(setting: &str) -> Result<Vec<Self>, InputError> {
        let layer = Layer::assignment(setting)?;
        let mut overrides = Vec::new();
        for (path, value) in leaves("", layer.tree()) {
            overrides.push(Self {
                path: path.trim_start_matches('.').into(),
                value: value.clone(),
            });
        }
        Ok(overrides)
    }

    /// Returns the rest of the override's path, if that is `path` or lies below it.
    fn path_below(&self, path: &str) -> Option<&str> {
        let rest = self.path.strip_prefix(path)?;
        if rest.is_empty() {
            Some(rest)
        } else {
            rest.strip_prefix('.')
        }
    }

    /// Returns the override's path among a body's keys, if it is about that body.
    fn path_in(&self, body: &Body) -> Option<&str> {
        self.path_below(&format!("bodies.{}", body.name))
    }

    /// Returns whether `command` gives the overridden key another value.
    fn is_undone_by(&self, command: &Command) -> bool {
        if let Command::World(WorldCommand::Set(changes)) = command {
            return changes
                .iter()
                .any(|(path, _)| self.path_below(path).is_some());
        }
        let Command::Coils { body, .. } = command else {
            return false;
        };
        let paths = [
            format!("bodies.{body}.coil_current_a"),
            format!("bodies.{body}.coil_drive"),
            format!("emff.coil_current_a.{body}"),
        ];
        paths.iter().any(|path| self.path_below(path).is_some())
    }

    /// Makes the override outlast parameters that were changed during the run. If another command
    /// undoes it, the scenario gets a warning.
    fn hold_in(&self, scenario: &mut Scenario) {
        let mut undone_at = None;
        for line in &mut scenario.script {
            if !self.is_undone_by(&line.command) {
                continue;
            }
            if let Command::World(WorldCommand::Set(changes)) = &mut line.command
                && !line.scripted
            {
                changes.push((self.path.clone(), self.value.to_string()));
            } else {
                undone_at.get_or_insert(line.tick);
            }
        }
        if let Some(tick) = undone_at {
            let path = &self.path;
            let time_s = scenario.world.time_s(tick);
            let warning = format!("{path} holds only until a command changes it, at {time_s} s");
            scenario.warnings.push(warning);
        }
    }
}

impl Recording {
    /// Returns the run as a scenario whose script also has the commands that came from outside,
    /// each at its time. Each of `settings` is `dotted.path=value`.
    pub fn scenario(&self, settings: &[String]) -> Result<Scenario, InputError> {
        let mut overrides = Vec::new();
        for setting in settings {
            overrides.extend(Override::parse(setting)?);
        }
        let has_files = !self.world.origin.version.is_empty();
        let mut scenario = if has_files {
            self.reload_files(settings)?
        } else {
            self.reuse_world(settings)?
        };
        // With nobody to wait for, the real-time clock would only make the run slow.
        scenario.world.clock = Clock::Lockstep;
        // What the guests answered is among the commands.
        scenario.guests.clear();
        for value in &overrides {
            value.hold_in(&mut scenario);
        }
        if !overrides.is_empty() {
            rebuild_spawns(&mut scenario, &overrides)?;
        }
        Ok(scenario)
    }

    /// Returns whether `settings` give the run another length.
    pub fn changes_duration(settings: &[String]) -> bool {
        let mut paths = settings
            .iter()
            .filter_map(|setting| setting.split('=').next());
        paths.any(|path| path.trim() == "duration_s")
    }

    /// Loads the scenario again from the files that the bag stores.
    fn reload_files(&self, settings: &[String]) -> Result<Scenario, InputError> {
        let mut origin = Origin::clone(&self.world.origin);
        origin.archive.allow_xacro_for(settings);
        for setting in settings {
            origin
                .settings
                .extend(self.without_spawned_bodies(setting)?);
        }
        let mut scenario = crate::load(origin)?;
        for line in self.commands.iter().filter(|line| !line.scripted) {
            let time_ns = line.tick.saturating_mul(self.world.tick_ns);
            scenario.script.push(ScriptLine {
                tick: time_ns.div_ceil(scenario.world.tick_ns),
                ..line.clone()
            });
        }
        // The sort is stable, and in each tick the script went first.
        scenario.script.sort_by_key(|line| line.tick);
        Ok(scenario)
    }

    /// Returns settings for what `setting` says of all but the bodies that were spawned from
    /// outside, which the scenario's files do not know.
    fn without_spawned_bodies(&self, setting: &str) -> Result<Vec<String>, InputError> {
        let overrides = Override::parse(setting)?;
        let mut kept = Vec::new();
        for value in &overrides {
            let spawn = self
                .commands
                .iter()
                .find(|line| spawned_body(line).is_some_and(|body| value.path_in(body).is_some()));
            match spawn {
                None => kept.push(format!("{}={}", value.path, value.value)),
                Some(line) if line.scripted => {
                    let cause = "the script spawns this body, so its keys are under \
                                 script.LINE.spawn.NAME, with lines counted from 0";
                    return Err(InputError::new(format!("--set {setting}"), cause));
                }
                Some(_) => {}
            }
        }
        if kept.len() == overrides.len() {
            return Ok(vec![setting.into()]);
        }
        Ok(kept)
    }

    /// Makes a scenario of the stored world, for a bag that holds no files, such as that of a run
    /// whose time was reset. Only what can change in a running world can then be set.
    fn reuse_world(&self, settings: &[String]) -> Result<Scenario, InputError> {
        let mut world = self.world.clone();
        for setting in settings {
            let Some((path, value)) = setting.split_once('=') else {
                return Err(InputError::new(
                    format!("--set {setting}"),
                    "expected path=value",
                ));
            };
            let change = WorldCommand::Set(vec![(path.trim().into(), value.into())]);
            let applied = world.apply(&Command::World(change));
            applied.map_err(|cause| InputError::new(NO_FILES, cause))?;
        }
        // The stored world has what the first tick's commands did to it.
        let is_in_world = |line: &ScriptLine| {
            use WorldCommand::{Delete, Set, Spawn};
            line.tick == 0
                && matches!(
                    line.command,
                    Command::World(Spawn(_) | Set(_) | Delete { .. })
                )
        };
        let mut script = self.commands.clone();
        script.retain(|line| !is_in_world(line));
        Ok(Scenario {
            name: "rerun".into(),
            world,
            last_tick: None,
            script,
            logic: Default::default(),
            expectations: Vec::new(),
            guests: Vec::new(),
            record: Default::default(),
            warnings: Vec::new(),
        })
    }
}

fn spawned_body(line: &ScriptLine) -> Option<&Body> {
    let Command::World(WorldCommand::Spawn(body)) = &line.command else {
        return None;
    };
    Some(body)
}

/// Builds the bodies that were spawned from outside again, with the overrides. Each is built in
/// the world as it then is, since that gives a robot its parameters.
fn rebuild_spawns(scenario: &mut Scenario, overrides: &[Override]) -> Result<(), InputError> {
    let is_removed = |body: &Body| {
        overrides
            .iter()
            .any(|entry| entry.path_in(body) == Some("") && entry.value.is_null())
    };
    scenario
        .script
        .retain(|line| !spawned_body(line).is_some_and(is_removed));
    let mut world = scenario.world.clone();
    for line in &mut scenario.script {
        if let Command::World(WorldCommand::Spawn(body)) = &mut line.command
            && let Some(mut origin) = body.origin.take()
        {
            let mut settings = Vec::new();
            for entry in overrides {
                if let Some(path) = entry.path_in(body) {
                    settings.push(format!("{path}={}", entry.value));
                }
            }
            origin.archive.allow_xacro_for(&settings);
            origin.settings.extend(settings);
            let (rebuilt, warnings) = build_spawn(*origin, &world, &body.name)?;
            scenario.warnings.extend(warnings);
            **body = rebuilt;
        }
        // The run itself reports a command that no longer fits.
        let _ = world.apply(&line.command);
    }
    Ok(())
}
