//! The command `linearize`: the linear model of a scenario at one instant.

use crate::outcome::finish_output;
use clap::Args;
use lodestone::{LinearFrame, Simulation};
use lodestone_console::{Failure, ScenarioArgs};
use lodestone_design::linear::{FrequencyResponse, write_eigenvalues, write_json};
use std::io::stdout;
use std::path::PathBuf;

// The doc comments on the fields are the help of the command.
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
    /// Prints or draws the linear model that the arguments ask for.
    pub fn run(&self) -> Result<(), Failure> {
        let model = self.simulate()?.linearize(self.frame);
        let model =
            model.map_err(|cause| Failure::BadInput(format!("{}: {cause}", self.scenario)))?;
        let eigenvalues = || model.eigenvalues().map_err(Failure::run);
        finish_output(match (&self.response[..], &self.output) {
            ([input, state], Some(file)) => {
                FrequencyResponse::new(&model, input, state, [self.from, self.to])?.save(file)
            }
            ([input, state], None) => {
                FrequencyResponse::new(&model, input, state, [self.from, self.to])?
                    .write(stdout().lock())
            }
            _ if self.json => write_json(&model, &eigenvalues()?, stdout().lock()),
            _ => write_eigenvalues(&model, &eigenvalues()?, stdout().lock()),
        })
    }

    /// Loads the scenario, and steps it to the time of `--at`.
    fn simulate(&self) -> Result<Simulation, Failure> {
        let at_s = self.at;
        let scenario = self.inputs.load(Some(&self.scenario))?;
        let end_s = scenario
            .last_tick
            .map_or(1e9, |tick| scenario.world.time_s(tick));
        if !(0.0..=end_s).contains(&at_s) {
            let cause = format!("--at {at_s}: the scenario lasts from 0 to {end_s} s");
            return Err(Failure::BadInput(cause));
        }
        let mut simulation = Simulation::new(scenario).map_err(Failure::run)?;
        simulation.step_until(at_s).map_err(Failure::run)?;
        if simulation.tick().index < simulation.world().ticks_in(at_s) {
            let time_s = simulation.time_s();
            return Err(Failure::Run(format!(
                "--at {at_s}: the scenario stops at {time_s} s"
            )));
        }
        Ok(simulation)
    }
}
