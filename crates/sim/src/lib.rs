//! The tick, the participants, the topics and the in-process runner.
//!
//! [`Dynamics`] holds a [`Tick`]. Every [`Role`] on the roster answers it, and the answers advance
//! the plant to the next. Here that is a loop; the ROS nodes do the same across processes.

mod clock;
mod dynamics;
mod finished;
mod forces;
mod handling;
mod linearize;
mod measure;
mod noise;
mod participants;
mod results;
mod simulation;
mod tick;

pub use clock::{Pace, Timing};
pub use dynamics::Dynamics;
pub use finished::Finished;
pub use forces::{
    Evaluation, ForceContext, ForceError, ForceModel, ForceTarget, LinkSelection, LoadedLink,
};
pub use handling::Handling;
pub use linearize::{LinearFrame, Linearization, linearize};
pub use participants::{
    Answer, Answers, CoilReading, EmffAnswer, EmffReport, FormationAnswer, Memory, MobilityAnswer,
    Power, Role,
};
pub use results::{Ending, SUMMARY_FILE, Status, Summary, Tally, Verdict};
pub use simulation::Simulation;
pub use tick::{Demand, FacilityReport, LogicReport, Order, Readings, Tick};
