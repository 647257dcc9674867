//! The base scenario, of which a sweep or a fit runs many variants.

use indexmap::IndexMap;
use lodestone_guest::{ControllerClass, ControllerProcess};
use lodestone_input::{Document, InputError};
use lodestone_model::{Clock, Scenario};
use lodestone_report::Probes;
use lodestone_scenario::{ScenarioSource, with_settings};
use lodestone_sim::{FinishedTick, Summary};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

/// Values to set in a scenario, by their dotted paths.
pub type Values = IndexMap<String, Value>;

/// Returns each value as the text `PATH=VALUE`, which is what `--set` takes.
pub fn to_settings(values: &Values) -> Vec<String> {
    let setting = |(path, value)| format!("{path}={value}");
    values.iter().map(setting).collect()
}

/// Splits the settings of a command line in two: those of a study's or a fit's file, whose
/// top-level keys are `file_keys`, and the rest, which are for its scenario.
pub fn split_settings(settings: &[String], file_keys: &[&str]) -> (Vec<String>, Vec<String>) {
    settings.iter().cloned().partition(|setting| {
        let top_key = setting.split(['.', '=']).next().unwrap_or_default();
        file_keys.contains(&top_key.trim())
    })
}

/// The scenario that a study or a fit names, with the Python controller that flies it, if any.
pub struct BaseScenario {
    /// The shipped name or the path, as `lodestone run` takes it.
    name: String,
    /// The scenario with the settings that all variants share, on the lockstep clock.
    pub scenario: Scenario,
    controller: Option<ControllerClass>,
    /// The controller's processes that are between two runs.
    idle_processes: Mutex<Vec<ControllerProcess>>,
    controller_source: Vec<u8>,
}

impl BaseScenario {
    /// Loads the scenario that `document` calls `name`, and applies first the document's `values`
    /// and then the command line's `settings`.
    pub fn load(
        document: &Document,
        name: &str,
        values: &Values,
        settings: &[String],
        controller: Option<ControllerClass>,
    ) -> Result<Self, InputError> {
        let name = document.resolve_scenario(name);
        let source = ScenarioSource {
            scenario: Some(name.clone()),
            ..Default::default()
        };
        let mut scenario = source
            .load()
            .map_err(|cause| document.error(&["scenario"], cause))?;
        scenario = with_settings(&scenario, &to_settings(values))
            .map_err(|cause| document.error(&["set"], cause))?;
        scenario = with_settings(&scenario, settings)?;
        if scenario.world.clock != Clock::Lockstep {
            scenario = with_settings(&scenario, &["clock=lockstep".into()])?;
        }
        if scenario.guests.len() > usize::from(controller.is_some()) {
            let cause = "it waits for guests, and they need a live graph; \
                         a sweep's --controller can stand in for one";
            return Err(document.error(&["scenario"], cause));
        }
        for warning in &scenario.warnings {
            tracing::warn!("{warning}");
        }
        let mut controller_source = Vec::new();
        let mut processes = Vec::new();
        if let Some(controller) = &controller {
            controller_source = controller.source()?;
            processes.push(controller.start()?);
        }
        Ok(Self {
            name,
            scenario,
            controller,
            idle_processes: Mutex::new(processes),
            controller_source,
        })
    }

    /// Runs a variant of the scenario with the controller, and calls `on_tick` after each tick.
    ///
    /// The files that the controller has read are added to `files_read`, with their checksums.
    pub fn run(
        &self,
        variant: &Scenario,
        files_read: &mut BTreeMap<String, u32>,
        on_tick: impl FnMut(FinishedTick) -> ControlFlow<()>,
    ) -> Result<Summary, InputError> {
        let idle = &self.idle_processes;
        let lock_idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        let mut process = lock_idle().pop();
        if let (None, Some(controller)) = (&process, &self.controller) {
            process = Some(controller.start()?);
        }
        let summary = lodestone::run_with(variant, process.as_mut(), || Ok(None), on_tick);
        if let Some(process) = process {
            files_read.extend(process.files_read().clone());
            if !process.has_ended() {
                lock_idle().push(process);
            }
        }
        Ok(summary)
    }

    /// Returns the shell command that runs the scenario with `extra_settings` added.
    pub fn command(&self, extra_settings: &[String]) -> String {
        let mut words = vec!["lodestone", "run", &self.name];
        if let Some(controller) = &self.controller {
            words.extend(["--controller", &controller.0]);
        }
        let settings = &self.scenario.world.origin.settings;
        for setting in settings.iter().chain(extra_settings) {
            words.extend(["--set", setting]);
        }
        shlex::try_join(words).unwrap_or_default()
    }

    /// Returns a CRC-32 of all that the scenario, its models and the controller's file say.
    pub fn checksum(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(fingerprint(&self.scenario).as_bytes());
        hasher.update(&self.controller_source);
        if let Some(controller) = &self.controller {
            let class = controller.0.rsplit(':').next().unwrap_or_default();
            hasher.update(class.as_bytes());
        }
        hasher.finalize()
    }

    /// Returns the present CRC-32 of a file that the controller has read, if it can be read.
    ///
    /// `name` is absolute, or relative to the controller's folder.
    pub fn controller_file_checksum(&self, name: &str) -> Option<u32> {
        let mut file = File::open(self.controller.as_ref()?.folder()?.join(name)).ok()?;
        let mut hasher = crc32fast::Hasher::new();
        let mut block = vec![0; 1 << 16];
        loop {
            match file.read(&mut block).ok()? {
                0 => return Some(hasher.finalize()),
                length => hasher.update(&block[..length]),
            }
        }
    }
}

/// Returns, as text, all that a run of `scenario` depends on.
///
/// Comments and the paths of files are left out, so a sweep resumes after those have changed.
pub fn fingerprint(scenario: &Scenario) -> String {
    let Scenario {
        world,
        last_tick,
        script,
        logic,
        expectations,
        ..
    } = scenario;
    let mut world = world.clone();
    world.origin = Default::default();
    let world = world.to_json();
    format!("{world} {last_tick:?} {script:?} {logic:?} {expectations:?}")
}

/// Runs the first tick of `scenario`, and returns the index of one of `fields` that it does not
/// have, with the reason.
pub fn find_unknown_field<'a>(
    scenario: &Scenario,
    fields: impl Iterator<Item = &'a String>,
) -> Option<(usize, lodestone_input::UnknownName)> {
    let mut probes = Probes::new(&scenario.world, fields);
    lodestone::run(scenario, None, |finished| {
        probes.read(finished);
        ControlFlow::Break(())
    });
    probes.unknown_field(&scenario.world)
}
