//! The tick, the participants, the topics and the in-process runner.
//!
//! [`Dynamics`] holds a [`Tick`]. Every [`Role`] on the roster answers it, and the answers advance
//! the plant to the next. Here that is a loop; the ROS nodes do the same across processes.

mod clock;
mod dynamics;
mod facility;
pub mod guest;
mod handling;
mod linearize;
mod logic;
mod measure;
mod noise;
mod output;
mod participants;
mod plant;
pub mod recorded;
mod recorder;
mod rerun;
mod results;
mod runner;
mod sensors;
mod simulation;
mod steering;
mod tick;
pub mod topics;
mod totals;

pub use clock::{Pace, Timing};
pub use dynamics::Dynamics;
pub use facility::{Demand, FacilityReport};
pub use linearize::{LinearFrame, Linearization, linearize};
pub use logic::LogicReport;
pub use output::{REPORT_FILE, RunFolder, SUMMARY_FILE};
pub use participants::{
    Answer, CoilReading, EmffAnswer, EmffReport, FormationAnswer, Memory, MobilityAnswer, Power, Role,
};
pub use recorder::Recorder;
pub use rerun::{Comparison, Original};
pub use results::{Ending, Status, Summary, Tally, Verdict};
pub use runner::{run, run_with};
pub use sensors::Readings;
pub use simulation::Simulation;
pub use tick::{Finished, Order, Tick};
