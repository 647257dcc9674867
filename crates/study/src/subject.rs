//! The scenario that a study or a fit runs again and again.

use indexmap::IndexMap;
use lodestone_guest::{Controller, ControllerProcess};
use lodestone_input::{Document, InputError};
use lodestone_model::{Clock, Scenario};
use lodestone_report::Probes;
use lodestone_scenario::{ScenarioSource, with_settings};
use lodestone_sim::{Finished, Summary};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

/// Values by their dotted paths.
pub type Values = IndexMap<String, Value>;

pub fn settings(values: &Values) -> impl Iterator<Item = String> {
    values.iter().map(|(path, value)| format!("{path}={value}"))
}

/// Of a command line's settings, those for the file's own `keys`, and those for its scenario.
pub fn divided(all: &[String], keys: &[&str]) -> (Vec<String>, Vec<String>) {
    all.iter()
        .cloned()
        .partition(|own| keys.contains(&own.split(['.', '=']).next().unwrap_or_default().trim()))
}

pub struct Subject {
    /// As `lodestone run` takes it.
    name: String,
    pub scenario: Scenario,
    controller: Option<Controller>,
    /// Processes that run it, and are between two runs.
    idle: Mutex<Vec<ControllerProcess>>,
    controller_source: Vec<u8>,
}

impl Subject {
    pub fn load(
        document: &Document,
        given: &str,
        values: &Values,
        further: Vec<String>,
        controller: Option<Controller>,
    ) -> Result<Self, InputError> {
        let name = document.scenario(given);
        let source = ScenarioSource {
            scenario: Some(name.clone()),
            ..Default::default()
        };
        let plain = source
            .load()
            .map_err(|cause| document.error(&["scenario"], cause))?;
        let mut scenario = with_settings(&plain, &Vec::from_iter(settings(values)))
            .map_err(|cause| document.error(&["set"], cause))?;
        scenario = with_settings(&scenario, &further)?;
        if scenario.world.clock != Clock::Lockstep {
            scenario = with_settings(&scenario, &["clock=lockstep".into()])?;
        }
        if scenario.guests.len() > controller.iter().len() {
            let cause = "it waits for guests, and they need a live graph; a sweep's --controller can stand in for one";
            return Err(document.error(&["scenario"], cause));
        }
        scenario
            .warnings
            .iter()
            .for_each(|warning| tracing::warn!("{warning}"));
        let controller_source = controller
            .as_ref()
            .map(Controller::source)
            .transpose()?
            .unwrap_or_default();
        let idle = Mutex::new(
            controller
                .iter()
                .map(Controller::start)
                .collect::<Result<_, _>>()?,
        );
        Ok(Self {
            name,
            scenario,
            controller,
            idle,
            controller_source,
        })
    }

    /// Runs a variant of its scenario, with its controller. `files_read` is given the files that the controller has read.
    pub fn run(
        &self,
        variant: &Scenario,
        files_read: &mut BTreeMap<String, u32>,
        watch: impl FnMut(Finished) -> ControlFlow<()>,
    ) -> Result<Summary, String> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let ready = idle().pop().map(Ok);
        let process = ready.or_else(|| self.controller.as_ref().map(Controller::start));
        let mut process = process.transpose().map_err(|cause| cause.to_string())?;
        let summary = lodestone::run_with(variant, process.as_mut(), || Ok(None), watch);
        files_read.extend(
            process
                .iter()
                .flat_map(|process| process.files_read().clone()),
        );
        idle().extend(process.filter(|own| !own.has_ended()));
        Ok(summary)
    }

    /// The command that runs it with these settings too.
    pub fn command(&self, further: &[String]) -> String {
        let sets = self
            .scenario
            .world
            .origin
            .settings
            .iter()
            .chain(further)
            .flat_map(|own| ["--set", own]);
        let controller = self
            .controller
            .iter()
            .flat_map(|own| ["--controller", &own.0]);
        shlex::try_join(
            ["lodestone", "run", &self.name]
                .into_iter()
                .chain(controller)
                .chain(sets),
        )
        .unwrap_or_default()
    }

    /// It changes if anything does that the scenario, its models and its controller's file say.
    pub fn checksum(&self) -> u32 {
        let class = self
            .controller
            .as_ref()
            .and_then(|own| own.0.rsplit(':').next())
            .unwrap_or_default();
        crc32fast::hash(
            &[
                resolved(&self.scenario).as_bytes(),
                &self.controller_source,
                class.as_bytes(),
            ]
            .concat(),
        )
    }

    /// Of a file that the controller has read, as it is now. `name` is absolute, or from the controller's folder.
    pub fn checksum_of_file(&self, name: &str) -> Option<u32> {
        let mut file = File::open(self.controller.as_ref()?.folder()?.join(name)).ok()?;
        let (mut hasher, mut block) = (crc32fast::Hasher::new(), vec![0; 1 << 16]);
        loop {
            match file.read(&mut block).ok()? {
                0 => return Some(hasher.finalize()),
                length => hasher.update(&block[..length]),
            }
        }
    }
}

/// All that a run of the scenario depends on, as text. Comments and the files' places are not in it.
pub fn resolved(scenario: &Scenario) -> String {
    let Scenario {
        world,
        last_tick,
        script,
        logic,
        expectations,
        ..
    } = scenario;
    let mut bare = world.clone();
    bare.origin = Default::default();
    format!(
        "{} {last_tick:?} {script:?} {logic:?} {expectations:?}",
        bare.to_json()
    )
}

/// One of `fields` that the scenario does not have, by its place, and why.
pub fn unknown_field<'a>(
    scenario: &Scenario,
    fields: impl Iterator<Item = &'a String>,
) -> Option<(usize, String)> {
    let mut probes = Probes::new(&scenario.world, fields);
    lodestone::run(scenario, None, |finished| {
        probes.read(finished);
        ControlFlow::Break(())
    });
    probes.stranger(&scenario.world)
}
