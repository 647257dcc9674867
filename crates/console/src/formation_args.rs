//! The arguments of `lodestone formation`, and the command that they stand for.

use crate::Failure;
use clap::Args;
use lodestone_input::parse_numbers;
use lodestone_model::Command;
use lodestone_scenario::FormationSpec;

/// The arguments of `lodestone formation`.
#[derive(Args, Clone, Debug)]
#[command(after_help = FORMATION_HELP)]
pub struct FormationArgs {
    /// NAME=x,y,z or NAME=x,y,z,qx,qy,qz,qw for each member. With --range or --dock, just two
    /// names, or none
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

    /// The formation that the goal is for, if several fly at once
    #[arg(long)]
    name: Option<String>,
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
    /// Returns the command that sends the formation this goal.
    pub fn command(&self, goal_id: String) -> Result<Command, Failure> {
        let mut spec = FormationSpec {
            name: self.name.clone().unwrap_or_default(),
            range_m: self.range,
            in_world: self.world,
            dock: self.dock,
            release: self.release,
            ..Default::default()
        };
        if let Some(text) = &self.spin {
            let spin = parse_numbers(text)
                .map_err(|cause| Failure::BadInput(format!("--spin: {cause}")))?;
            let [x, y, z] = spin[..] else {
                return Err(Failure::bad_input("--spin takes x,y,z"));
            };
            spec.spin_rad_s = [x, y, z].into();
        }
        for member in &self.members {
            spec.add_member(member).map_err(Failure::bad_input)?;
        }
        spec.command(goal_id).map_err(Failure::bad_input)
    }
}
