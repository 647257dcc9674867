//! The private messages. Any of them may be lost or come twice: senders repeat until they are answered.

use lodestone_bag::Destination;
use lodestone_flight::formation::FormationProgress;
use lodestone_flight::{ArmState, DockState, Outcome, Progress, Row};
use lodestone_model::Command;
use lodestone_sim::{Answer, Memory, Order, Tick};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::time::Duration;

/// Raise it when a type here changes, so that nodes of two builds ignore each other.
pub const PROTOCOL: u32 = 7;

/// While something is awaited, and otherwise. Each message wakes two threads in every process that hears it.
pub const HEARTBEAT: Duration = Duration::from_millis(100);
pub const CALM_HEARTBEAT: Duration = Duration::from_millis(250);
/// A process that has not been heard for this long counts as gone.
pub const SILENCE: Duration = Duration::from_secs(1);
pub const RECORDER_SEAT: &str = "/recorder";

/// Tells simulations apart: when `dynamics` started, in nanoseconds since 1970, and one more for each reset.
pub type Epoch = u64;
/// Tells a restarted process from the one before it.
pub type Instance = u64;

pub fn robot_of_seat(seat: &str) -> Option<&str> {
    seat.strip_prefix('/')?.strip_suffix("/mobility")
}

/// A tick, to every participant.
#[derive(Serialize, Deserialize)]
pub struct Call<'a> {
    pub epoch: Epoch,
    pub tick: Cow<'a, Tick>,
    pub handovers: Vec<Handover>,
    /// On the real-time clock: the commands of earlier ticks that someone may have skipped.
    pub undelivered: Cow<'a, [(u64, Order)]>,
}

/// For a process that has not answered yet: the memory to start from, and the tick that it is for.
#[derive(Serialize, Deserialize)]
pub struct Handover {
    pub to: Instance,
    pub next_index: u64,
    pub memory: Memory,
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub epoch: Epoch,
    pub sender: Instance,
    pub index: u64,
    pub answer: Result<Answer, String>,
    pub memory: Memory,
}

/// To `dynamics`: a heartbeat, with all that its sender wants.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Request {
    pub epoch: Epoch,
    pub sender: Instance,
    /// Of the world that the sender has.
    pub revision: Option<u32>,
    /// The node that the sender means to be.
    pub seat: Option<String>,
    /// Its start-up parameters are in place, so that the first tick may begin.
    pub ready: bool,
    /// All that have no verdict yet.
    pub commands: Vec<(Ticket, Command)>,
    pub watch: Option<Watch>,
    pub bag: Option<BagStatus>,
    /// What the sender has logged, until `dynamics` says that it has them for the run's results.
    pub warnings: Vec<String>,
}

/// A goal to report on.
#[derive(Clone, Serialize, Deserialize)]
pub struct Watch {
    /// `None` for a formation's.
    pub robot: Option<String>,
    pub goal_id: String,
    pub wants_rows: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum BagStatus {
    Open { recorded: u64, flushed: u64 },
    Closed,
    Failed(String),
}

/// From `dynamics`, to everyone.
#[derive(Serialize, Deserialize)]
pub struct Notice {
    pub epoch: Epoch,
    /// The epoch that this `dynamics` began with.
    pub first_epoch: Epoch,
    pub news: News,
}

#[derive(Serialize, Deserialize)]
pub enum News {
    Alive {
        paused: Option<String>,
        ending: bool,
    },
    /// As JSON.
    World(String),
    Verdicts(Instance, Vec<(Ticket, Verdict)>),
    Watched(Instance, GoalNews),
    WarningsKept(Instance, Vec<String>),
    /// With the reason.
    Dismissed(Instance, String),
    Ended,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum GoalNews {
    UnderWay(Box<Progress>),
    /// With pan, tilt and gripper.
    ArmUnderWay(ArmState, [f64; 3]),
    DockUnderWay(DockState, Box<Progress>),
    FormationUnderWay(FormationProgress),
    /// With the setpoints of each motion, if they were wanted.
    Over(Outcome, Vec<Vec<Row>>),
}

/// Finished ticks, for the recorder.
#[derive(Serialize, Deserialize)]
pub struct Batch {
    pub to: Instance,
    pub bag: Destination,
    /// As JSON, if it is not the one that the batch before had.
    pub world: Option<String>,
    /// Each an encoded tick with its answers.
    pub records: Vec<Vec<u8>>,
    /// Close the bag once it has this many ticks, with this `summary.json` in it.
    pub close_at: Option<(u64, String)>,
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value)
        .expect("these types have lengths that are known, and paths that are text")
}

pub type Ticket = u64;
pub type Verdict = Result<(), String>;
