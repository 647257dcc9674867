//! The scenario that a study or a fit runs again and again.

use indexmap::IndexMap;
use lodestone_model::{Clock, Document, InputError, Scenario, ScenarioSource};
use lodestone_report::Probes;
use serde_json::Value;
use std::ops::ControlFlow;

/// Values by their dotted paths.
pub type Values = IndexMap<String, Value>;

pub fn settings(values: &Values) -> impl Iterator<Item = String> {
    values.iter().map(|(path, value)| format!("{path}={value}"))
}

/// Of a command line's settings, those for the file's own `keys`, and those for its scenario.
pub fn divided(all: &[String], keys: &[&str]) -> (Vec<String>, Vec<String>) {
    all.iter().cloned().partition(|own| keys.contains(&own.split(['.', '=']).next().unwrap_or_default().trim()))
}

pub struct Subject {
    /// As `lodestone run` takes it.
    name: String,
    pub scenario: Scenario,
}

impl Subject {
    pub fn load(document: &Document, given: &str, values: &Values, further: Vec<String>) -> Result<Self, InputError> {
        let name = document.scenario(given);
        let source = ScenarioSource { scenario: Some(name.clone()), ..Default::default() };
        let plain = source.load().map_err(|cause| document.error(&["scenario"], cause))?;
        let mut scenario =
            plain.with(&Vec::from_iter(settings(values))).map_err(|cause| document.error(&["set"], cause))?;
        scenario = scenario.with(&further)?;
        if scenario.world.clock != Clock::Lockstep {
            scenario = scenario.with(&["clock=lockstep".into()])?;
        }
        if !scenario.guests.is_empty() {
            return Err(document.error(&["scenario"], "it waits for guests, and they need a live graph"));
        }
        scenario.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(Self { name, scenario })
    }

    /// The command that runs it with these settings too.
    pub fn command(&self, further: &[String]) -> String {
        let sets = self.scenario.world.origin.settings.iter().chain(further).flat_map(|own| ["--set", own]);
        shlex::try_join(["lodestone", "run", &self.name].into_iter().chain(sets)).unwrap_or_default()
    }

    /// It changes if anything does that the scenario and its models say.
    pub fn checksum(&self) -> u32 {
        let Scenario { world, last_tick, script, logic, expectations, .. } = &self.scenario;
        let mut bare = world.clone();
        bare.origin = Default::default();
        crc32fast::hash(format!("{} {last_tick:?} {script:?} {logic:?} {expectations:?}", bare.to_json()).as_bytes())
    }
}

/// One of `fields` that the scenario does not have, by its place, and why.
pub fn unknown_field<'a>(scenario: &Scenario, fields: impl Iterator<Item = &'a String>) -> Option<(usize, String)> {
    let mut probes = Probes::new(&scenario.world, fields);
    lodestone_sim::run(scenario, None, |finished| {
        probes.read(finished);
        ControlFlow::Break(())
    });
    probes.stranger(&scenario.world)
}
