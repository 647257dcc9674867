//! `linearize`.

use crate::outcome::reported;
use clap::Args;
use lodestone_console::{Failure, ScenarioArgs};
use lodestone_design::linear::{Response, write_eigenvalues, write_json};
use lodestone_sim::{LinearFrame, Simulation, linearize};
use std::io::stdout;
use std::path::PathBuf;

#[derive(Args)]
pub struct LinearizeArgs {
    /// A scenario file or a shipped name
    scenario: String,
    #[command(flatten)]
    inputs: ScenarioArgs,

    /// Fly it until this time first
    #[arg(
        long,
        value_name = "SECONDS",
        default_value = "0",
        allow_negative_numbers = true
    )]
    at: f64,

    /// `world`; `turning`, with the free bodies about their centre of mass; or `auto`, the one in which they are steadier
    #[arg(long, default_value = "auto")]
    frame: LinearFrame,

    /// Print A, B, their names and the eigenvalues as JSON
    #[arg(long, conflicts_with = "response")]
    json: bool,

    /// Print the response of a state to an input as CSV, as in honey.force_x honey.x
    #[arg(long, num_args = 2, value_names = ["INPUT", "STATE"], action = clap::ArgAction::Set)]
    response: Vec<String>,

    /// The response's lowest frequency
    #[arg(
        long,
        value_name = "HZ",
        default_value = "0.001",
        requires = "response"
    )]
    from: f64,

    /// The response's highest frequency
    #[arg(long, value_name = "HZ", default_value = "10", requires = "response")]
    to: f64,

    /// Draw the response's gain and phase in this .svg or .png file instead
    #[arg(short, long, value_name = "FILE", requires = "response")]
    output: Option<PathBuf>,
}

impl LinearizeArgs {
    pub fn run(&self) -> Result<(), Failure> {
        let scenario = self.inputs.load(Some(&self.scenario))?;
        let end_s = scenario
            .last_tick
            .map_or(1e9, |own| scenario.world.time_s(own));
        if !(0.0..=end_s).contains(&self.at) {
            return Err(Failure::BadInput(format!(
                "--at {}: the scenario lasts from 0 to {end_s} s",
                self.at
            )));
        }
        let mut simulation = Simulation::new(&scenario).map_err(Failure::run)?;
        for _ in 0..scenario.world.ticks_in(self.at) {
            if simulation.is_at_end() {
                let time_s = scenario.world.time_s(simulation.tick().index);
                return Err(Failure::Run(format!(
                    "--at {}: the scenario stops at {time_s} s",
                    self.at
                )));
            }
            simulation
                .answer()
                .map(drop)
                .and_then(|()| simulation.advance())
                .map_err(Failure::run)?;
        }
        let model = linearize(&simulation, self.frame)
            .map_err(|cause| Failure::BadInput(format!("{}: {cause}", self.scenario)))?;
        let eigenvalues = || model.eigenvalues().map_err(Failure::run);
        reported(match (&self.response[..], &self.output) {
            ([input, state], Some(file)) => {
                Response::new(&model, input, state, [self.from, self.to])?.save(file)
            }
            ([input, state], None) => {
                Response::new(&model, input, state, [self.from, self.to])?.write(stdout().lock())
            }
            _ if self.json => write_json(&model, &eigenvalues()?, stdout().lock()),
            _ => write_eigenvalues(&model, &eigenvalues()?, stdout().lock()),
        })
    }
}
