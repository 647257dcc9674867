//! Arguments for simulating, which `lodestone` and the programs in `nodes` both take.

use crate::{BrowserArgs, Failure};
use clap::Args;
use lodestone_bag::{Destination, Dialect};
use lodestone_model::Scenario;
use lodestone_record::{BagPlan, RunFolder};
use lodestone_scenario::{ScenarioSource, with_settings};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// The arguments that change a scenario's values.
#[derive(Args, Clone, Debug)]
pub struct ScenarioArgs {
    /// Override any scenario, model or parameter value, as in bodies.honey.mass_kg=20
    #[arg(long = "set", value_name = "PATH=VALUE")]
    pub settings: Vec<String>,

    /// A ROS parameter file, or a folder of them, to lay over the shipped ones
    #[arg(long, value_name = "PATH")]
    pub params: Vec<PathBuf>,
}

impl ScenarioArgs {
    /// Returns where a scenario is loaded from, with these changes. `None` is an empty world.
    pub fn source(&self, scenario: Option<&str>) -> ScenarioSource {
        ScenarioSource {
            scenario: scenario.map(Into::into),
            params: self.params.clone(),
            settings: self.settings.clone(),
        }
    }

    /// Loads a scenario with these changes, and logs its warnings.
    pub fn load(&self, scenario: Option<&str>) -> Result<Scenario, Failure> {
        let scenario = self.source(scenario).load()?;
        for warning in &scenario.warnings {
            tracing::warn!("{warning}");
        }
        Ok(scenario)
    }
}

/// The arguments that say what a run writes, and where.
#[derive(Args, Clone, Debug)]
pub struct OutputArgs {
    /// Where to write bag/, summary.json and report.html [default: runs/SCENARIO-N]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,

    /// Write no bag, and the rest only if --out is given
    #[arg(long)]
    pub no_record: bool,

    /// Record states only this often. Commands, results and contact events are all kept [default:
    /// the scenario's record.rate_hz, or each tick]
    #[arg(long, value_name = "HZ", value_parser = parse_rate_hz, conflicts_with = "no_record", allow_hyphen_values = true)]
    pub record_rate: Option<f64>,

    /// Record only these topics, and what a rerun needs. `*` stands for any text [default: the
    /// scenario's record.topics, or all]
    #[arg(
        long,
        value_name = "TOPIC,...",
        value_delimiter = ',',
        conflicts_with = "no_record"
    )]
    pub record_topics: Option<Vec<String>>,

    /// Write no report.html; `lodestone report` can make it later
    #[arg(long)]
    pub no_report: bool,

    /// Write a bag that this ROS can read: humble or jazzy [default: the one that is sourced, or
    /// jazzy]
    #[arg(long, value_name = "DISTRO")]
    pub bag_for: Option<Dialect>,

    /// Replace a run that is already in --out. Only files that a run wrote are removed
    #[arg(long)]
    pub force: bool,
}

fn parse_rate_hz(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate| (1e-6..=1e6).contains(rate))
        .ok_or("a rate is a number from 1e-6 to 1e6")
}

impl OutputArgs {
    /// Makes the run's folder, if it needs one. A run that `--force` replaces is not removed yet.
    pub fn prepare(&self, scenario: &Scenario) -> Result<Option<RunFolder>, Failure> {
        let out = match &self.out {
            Some(out) => out.clone(),
            None if self.no_record => return Ok(None),
            None => new_numbered_folder(&scenario.name),
        };
        Ok(Some(RunFolder::reserve(&out, self.force)?))
    }

    /// Returns the plan of the run's bag, or `None` if nothing is to be recorded.
    pub fn bag(&self, out: Option<&RunFolder>, scenario: &Scenario) -> Option<BagPlan> {
        let folder = out.filter(|_| !self.no_record)?;
        let mut plan = BagPlan::new(Destination::new(folder.bag(), self.bag_for), scenario);
        plan.settings.rate_hz = self.record_rate.or(plan.settings.rate_hz);
        plan.settings.topics = self.record_topics.clone().or(plan.settings.topics);
        Some(plan)
    }
}

/// Returns whether two paths lead to one file, by symbolic or hard links.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    match (first.metadata(), second.metadata()) {
        (Ok(first), Ok(second)) => first.dev() == second.dev() && first.ino() == second.ino(),
        _ => false,
    }
}

/// Makes the first free folder `runs/NAME-N`, and returns its path. Making the folder is what
/// claims the number, so runs that start together get one each.
pub fn new_numbered_folder(name: &str) -> PathBuf {
    let is_taken = |path: &PathBuf| {
        std::fs::create_dir_all("runs").is_ok()
            && std::fs::create_dir(path)
                .is_err_and(|cause| cause.kind() == std::io::ErrorKind::AlreadyExists)
    };
    (1..)
        .map(|number| PathBuf::from(format!("runs/{name}-{number}")))
        .find(|path| !is_taken(path))
        .unwrap_or_default()
}

/// The speed of a run, in simulated seconds per real second. Infinity means as fast as possible.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Speed(pub f64);

/// The error that a text is not a [`Speed`].
#[derive(Debug, thiserror::Error)]
#[error("a speed is a number from 0.001 up, or max; got '{text}'")]
pub struct InvalidSpeed {
    text: String,
}

impl std::str::FromStr for Speed {
    type Err = InvalidSpeed;

    fn from_str(text: &str) -> Result<Self, InvalidSpeed> {
        match text.parse() {
            _ if text == "max" => Ok(Self(f64::INFINITY)),
            Ok(speed) if speed >= 1e-3 => Ok(Self(speed)),
            _ => Err(InvalidSpeed { text: text.into() }),
        }
    }
}

/// The arguments of `lodestone up`.
#[derive(Args, Clone, Debug)]
pub struct UpArgs {
    /// A scenario file or a shipped name [default: an empty world]
    pub scenario: Option<String>,

    /// What the run writes, and where.
    #[command(flatten)]
    pub output: OutputArgs,

    /// The changes to the scenario's values.
    #[command(flatten)]
    pub inputs: ScenarioArgs,

    /// Simulated seconds per real second
    #[arg(long, value_name = "X|max", default_value = "1")]
    pub speed: Speed,

    /// Wait before the first tick, until /set_simulation_state plays or /step_simulation steps
    #[arg(long)]
    pub paused: bool,

    /// Let other machines find the graph. DDS then lets anyone on the subnet read and command it
    #[arg(long)]
    pub subnet: bool,

    /// Show it in 3D, in a browser
    #[arg(long)]
    pub view: bool,

    /// Where the 3D view is served.
    #[command(flatten)]
    pub browser: BrowserArgs,
}

/// The arguments of `lodestone spawn`.
#[derive(Args, Clone, Debug)]
pub struct SpawnArgs {
    /// The new body's name and ROS namespace
    pub ns: String,

    /// A shipped model, or the path of a URDF or model YAML file
    #[arg(long, default_value = "astrobee")]
    pub model: String,

    /// "x y z" in metres, or "x y z qx qy qz qw"
    #[arg(long, default_value = "0 0 0", allow_hyphen_values = true)]
    pub pose: String,

    /// How many seconds to wait for the simulation
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    pub connect: u32,
}

/// The arguments of `lodestone table`.
#[derive(Args)]
pub struct TableArgs {
    /// A scenario that has a `facility`: a file or a shipped name
    scenario: String,
    #[command(flatten)]
    inputs: ScenarioArgs,
}

impl TableArgs {
    /// Loads the table's side of the scenario. The script and the states are left to the vehicles'
    /// side.
    pub fn scenario(&self) -> Result<Scenario, Failure> {
        let complete = self.inputs.source(Some(&self.scenario)).load()?;
        if complete.world.facility.is_none() {
            let message = format!("{}: it has no `facility`", self.scenario);
            return Err(Failure::BadInput(message));
        }
        let settings = ["facility.part=table".into(), "clock=lockstep".into()];
        let mut scenario = with_settings(&complete, &settings)?;
        scenario.script.clear();
        scenario.logic = Default::default();
        Ok(scenario)
    }
}
