//! The tick, the participants, the topics and the in-process runner.
//!
//! [`Dynamics`] holds a [`Tick`]. Every [`Role`] on the roster answers it, and the answers advance
//! the plant to the next. Here that is a loop; the ROS nodes do the same across processes.

mod clock;
mod dynamics;
mod finished;
pub mod guest;
mod handling;
mod linearize;
mod measure;
mod noise;
mod participants;
mod results;
mod run;
mod tick;
pub mod topics;

pub use clock::{Pace, Timing};
pub use dynamics::Dynamics;
pub use finished::Finished;
pub use linearize::{LinearFrame, Linearization, linearize};
pub use participants::{
    Answer, CoilReading, EmffAnswer, EmffReport, FormationAnswer, Memory, MobilityAnswer, Power,
    Role,
};
pub use results::{Ending, SUMMARY_FILE, Status, Summary, Tally, Verdict};
pub use run::{
    Comparison, EarlierRun, Original, REPORT_FILE, Recorder, RunFolder, Simulation,
    check_not_a_source, is_report, recorded, run, run_with,
};
pub use tick::{Demand, FacilityReport, LogicReport, Order, Readings, Tick};
