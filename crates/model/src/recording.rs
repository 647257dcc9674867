//! Turns what a bag holds of a run back into a scenario, as it was or with other values.

use crate::{Clock, Command, InputError, Origin, Scenario, ScriptLine, World};

const NO_FILES: &str = "this bag holds its world but not the files that it was made from";

pub struct Recording {
    /// As the first tick had it.
    pub world: World,
    /// In order, those of the script included.
    pub commands: Vec<ScriptLine>,
}

fn path_of(setting: &str) -> &str {
    setting.split('=').next().unwrap_or_default().trim()
}

impl Recording {
    /// Each of `settings` is `dotted.path=value`. The scenario's script gains the outside commands, each at its time.
    pub fn scenario(&self, settings: &[String]) -> Result<Scenario, InputError> {
        let mut scenario = if self.world.origin.version.is_empty() {
            self.of_world_alone(settings)?
        } else {
            self.of_files(settings)?
        };
        // With nobody to wait for, the real-time clock would only make it slow.
        scenario.world.clock = Clock::Lockstep;
        // A value that is asked for holds, even if it was changed while the run went on.
        for line in scenario.script.iter_mut().filter(|line| !line.scripted) {
            if let Command::Set(changes) = &mut line.command {
                changes.retain(|(path, _)| settings.iter().all(|setting| path_of(setting) != path));
            }
        }
        if !settings.is_empty() {
            build_spawns_again(&mut scenario, settings)?;
        }
        Ok(scenario)
    }

    /// Whether `settings` give the run another length.
    pub fn changes_duration(settings: &[String]) -> bool {
        settings.iter().any(|setting| path_of(setting) == "duration_s")
    }

    fn of_files(&self, settings: &[String]) -> Result<Scenario, InputError> {
        let outside = self.commands.iter().filter(|line| !line.scripted);
        let is_for_a_spawn = |setting: &&String| {
            outside
                .clone()
                .any(|line| matches!(&line.command, Command::Spawn(body) if of_body(setting, &body.name).is_some()))
        };
        let mut origin = Origin::clone(&self.world.origin);
        origin.settings.extend(settings.iter().filter(|setting| !is_for_a_spawn(setting)).cloned());
        let mut scenario = origin.load()?;
        let tick_ns = scenario.world.tick_ns;
        let at_same_time = |line: &ScriptLine| ScriptLine {
            tick: line.tick.saturating_mul(self.world.tick_ns).div_ceil(tick_ns),
            ..line.clone()
        };
        scenario.script.extend(outside.clone().map(at_same_time));
        // The sort is stable, and in each tick the script went first.
        scenario.script.sort_by_key(|line| line.tick);
        Ok(scenario)
    }

    /// For a bag of the first release. Only what can change in a running world can be set.
    fn of_world_alone(&self, settings: &[String]) -> Result<Scenario, InputError> {
        let mut world = self.world.clone();
        for setting in settings {
            let value = setting.split_once('=').map(|parts| parts.1);
            let value = value.ok_or_else(|| InputError::new(format!("--set {setting}"), "expected path=value"))?;
            let change = Command::Set(vec![(path_of(setting).into(), value.into())]);
            world.apply(&change).map_err(|cause| InputError::new(NO_FILES, cause))?;
        }
        let is_in_world =
            |line: &&ScriptLine| line.tick == 0 && matches!(line.command, Command::Spawn(_) | Command::Set(_));
        let script = self.commands.iter().filter(|line| !is_in_world(line)).cloned().collect();
        Ok(Scenario {
            name: "rerun".into(),
            world,
            last_tick: None,
            script,
            expectations: Vec::new(),
            warnings: Vec::new(),
        })
    }
}

/// The rest of a setting that starts with `bodies.NAME.`.
fn of_body<'a>(setting: &'a str, name: &str) -> Option<&'a str> {
    setting.trim_start().strip_prefix("bodies.")?.strip_prefix(name)?.strip_prefix('.')
}

/// Each in the world as it then is, since that gives a robot its parameters.
fn build_spawns_again(scenario: &mut Scenario, settings: &[String]) -> Result<(), InputError> {
    let mut world = scenario.world.clone();
    for line in &mut scenario.script {
        if let Command::Spawn(body) = &mut line.command
            && let Some(mut origin) = body.origin.take()
        {
            origin.settings.extend(settings.iter().filter_map(|setting| of_body(setting, &body.name)).map(Into::into));
            let (rebuilt, warnings) = origin.build(&world, &body.name)?;
            scenario.warnings.extend(warnings);
            **body = rebuilt;
        }
        // The run itself reports a command that no longer fits.
        let _ = world.apply(&line.command);
    }
    Ok(())
}
