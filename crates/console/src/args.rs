//! Arguments for simulating, which `lodestone` and the programs in `nodes` both take.

use crate::{BrowserArgs, Failure};
use clap::Args;
use lodestone_bag::{Destination, Dialect};
use lodestone_input::parse_numbers;
use lodestone_model::{Command, Scenario};
use lodestone_record::RunFolder;
use lodestone_scenario::{FormationSpec, ScenarioSource, with_settings};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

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
    pub fn source(&self, scenario: Option<&str>) -> ScenarioSource {
        ScenarioSource {
            scenario: scenario.map(Into::into),
            params: self.params.clone(),
            settings: self.settings.clone(),
        }
    }

    /// Also logs its warnings.
    pub fn load(&self, scenario: Option<&str>) -> Result<Scenario, Failure> {
        let scenario = self.source(scenario).load()?;
        scenario
            .warnings
            .iter()
            .for_each(|warning| tracing::warn!("{warning}"));
        Ok(scenario)
    }
}

#[derive(Args, Clone, Debug)]
pub struct OutputArgs {
    /// Where to write bag/, summary.json and report.html [default: runs/SCENARIO-N]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,

    /// Write no bag, and the rest only if --out is given
    #[arg(long)]
    pub no_record: bool,

    /// Write no report.html; `lodestone report` can make it later
    #[arg(long)]
    pub no_report: bool,

    /// Write a bag that this ROS can read: humble or jazzy [default: the one that is sourced, or jazzy]
    #[arg(long, value_name = "DISTRO")]
    pub bag_for: Option<Dialect>,

    /// Replace a run that is already in --out. Only files that a run wrote are removed
    #[arg(long)]
    pub force: bool,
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

    /// `None` if nothing is to be recorded.
    pub fn bag(&self, out: Option<&RunFolder>) -> Option<Destination> {
        out.filter(|_| !self.no_record)
            .map(|out| Destination::new(out.bag(), self.bag_for))
    }
}

/// Whether two paths lead to one file, by symbolic or hard links.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    let identity = |path: &Path| {
        path.metadata()
            .ok()
            .map(|metadata| (metadata.dev(), metadata.ino()))
    };
    identity(first).is_some_and(|known| Some(known) == identity(second))
}

/// Making the folder is what claims the number, so that runs started together get one each.
pub fn new_numbered_folder(name: &str) -> PathBuf {
    let taken = |path: &PathBuf| {
        std::fs::create_dir_all("runs").is_ok()
            && std::fs::create_dir(path)
                .is_err_and(|cause| cause.kind() == std::io::ErrorKind::AlreadyExists)
    };
    (1..)
        .map(|number| PathBuf::from(format!("runs/{name}-{number}")))
        .find(|path| !taken(path))
        .unwrap_or_default()
}

/// Simulated seconds per real second. Infinite means as fast as the machine can.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Speed(pub f64);

impl std::str::FromStr for Speed {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            _ if text == "max" => Ok(Self(f64::INFINITY)),
            Ok(speed) if speed >= 1e-3 => Ok(Self(speed)),
            _ => Err(format!(
                "a speed is a number from 0.001 up, or max; got '{text}'"
            )),
        }
    }
}

#[derive(Args, Clone, Debug)]
pub struct UpArgs {
    /// A scenario file or a shipped name [default: an empty world]
    pub scenario: Option<String>,

    #[command(flatten)]
    pub output: OutputArgs,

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

    #[command(flatten)]
    pub browser: BrowserArgs,
}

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

#[derive(Args, Clone, Debug)]
#[command(after_help = FORMATION_HELP)]
pub struct FormationArgs {
    /// NAME=x,y,z or NAME=x,y,z,qx,qy,qz,qw for each member. With --range or --dock, just two names, or none
    #[arg(value_name = "MEMBER")]
    members: Vec<String>,

    /// Hold two members this far apart, along the line that they are on
    #[arg(long, value_name = "METRES", allow_hyphen_values = true)]
    range: Option<f64>,

    /// Spin the whole formation at this rate in rad/s, in world axes
    #[arg(
        long,
        value_name = "x,y,z",
        allow_hyphen_values = true,
        conflicts_with = "release"
    )]
    spin: Option<String>,

    /// The positions are the world's, and not just relative to each other
    #[arg(long, conflicts_with = "release")]
    world: bool,

    /// Bring two members together on their coils until they latch. A later goal parts them
    #[arg(long)]
    dock: bool,

    /// Switch the coils and wheels off
    #[arg(long, conflicts_with = "members")]
    release: bool,

    /// How many seconds to wait for the simulation
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    pub connect: u32,
}

const FORMATION_HELP: &str = "\
Examples:
  lodestone formation --range 1.2
  lodestone formation a=0,0,0 b=2,0,0 c=1,1.7,0
  lodestone formation --range 1 --spin 0,0,0.05";

impl FormationArgs {
    pub fn command(&self, goal_id: String) -> Result<Command, Failure> {
        let read = || {
            let spin = self
                .spin
                .as_deref()
                .map_or(Ok(vec![0.0; 3]), parse_numbers)
                .map_err(|cause| format!("--spin: {cause}"))?;
            let spin_rad_s = <[f64; 3]>::try_from(spin)
                .map_err(|_| "--spin takes x,y,z")?
                .into();
            let mut spec = FormationSpec {
                range_m: self.range,
                spin_rad_s,
                in_world: self.world,
                dock: self.dock,
                release: self.release,
                ..Default::default()
            };
            self.members
                .iter()
                .try_for_each(|word| spec.add_member(word))?;
            Ok::<_, String>(spec.command(goal_id)?)
        };
        read().map_err(Failure::BadInput)
    }
}

#[derive(clap::Args)]
pub struct TableArgs {
    /// A scenario that has a `facility`: a file or a shipped name
    scenario: String,
    #[command(flatten)]
    inputs: ScenarioArgs,
}

impl TableArgs {
    /// Its script and its states are left to the vehicles' side.
    pub fn scenario(&self) -> Result<lodestone_model::Scenario, crate::Failure> {
        let whole = self.inputs.source(Some(&self.scenario)).load()?;
        if whole.world.facility.is_none() {
            return Err(crate::Failure::BadInput(format!(
                "{}: it has no `facility`",
                self.scenario
            )));
        }
        let mut scenario = with_settings(
            &whole,
            &["facility.part=table".into(), "clock=lockstep".into()],
        )?;
        (scenario.script, scenario.logic) = Default::default();
        Ok(scenario)
    }
}
