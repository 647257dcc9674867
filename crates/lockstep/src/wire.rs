//! The private messages between `dynamics` and the other nodes.

use lodestone_model::Command;
use lodestone_record::BagPlan;
use lodestone_sim::{Answer, IssuedCommand, Memory, Tick};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::time::Duration;

/// The protocol's version. Raise it when a type here changes, so that two builds ignore each other.
pub const PROTOCOL: u32 = 10;
/// The period of heartbeats while something is awaited.
pub const HEARTBEAT: Duration = Duration::from_millis(100);
/// The period of heartbeats otherwise. Each wakes two threads in every process that hears it.
pub const IDLE_HEARTBEAT: Duration = Duration::from_millis(250);
/// How long a process may go unheard before it counts as gone.
pub const LIVENESS_TIMEOUT: Duration = Duration::from_secs(1);
/// The name under which the recorder registers.
pub const RECORDER_NODE: &str = "/recorder";
/// Up to this many robots have a `mobility` process each. More than that share one, as a fleet.
pub const MAX_SEPARATE_ROBOTS: usize = 4;

/// The identity of a run: when `dynamics` started, in nanoseconds since 1970, plus one per reset.
pub type Epoch = u64;
/// A random number that tells a restarted process from the one before it.
pub type InstanceId = u64;
/// The sequence number of a command among those of its sender, from 1.
pub type CommandId = u64;
/// Whether the simulation took a command.
pub type CommandResult = Result<(), Rejection>;

/// Returns the robot that a `mobility` node flies, or `None` for any other node's name.
pub fn robot_of_node(name: &str) -> Option<&str> {
    name.strip_prefix('/')?.strip_suffix("/mobility")
}

/// Returns a message's bytes.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("these types have known lengths, and paths that are text")
}

/// An error of another process. Only its message crosses the wire.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct RemoteError {
    message: String,
}

impl RemoteError {
    /// Prepares an error for sending.
    pub fn new(error: impl ToString) -> Self {
        let message = error.to_string();
        Self { message }
    }
}

/// Why the simulation did not take a command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Rejection {
    /// The command is not valid in the present world.
    #[error(transparent)]
    Invalid(RemoteError),
    /// The command's sender went away during a pause.
    #[error("its sender fell silent before it could be taken")]
    SenderGone,
    /// Another run took the place of the one that the command was for.
    #[error("the simulation was restarted")]
    Restarted,
    /// The run ended before the command's turn.
    #[error("the simulation has ended")]
    Ended,
}

impl Rejection {
    /// Wraps the error that a command was refused with.
    pub fn invalid(error: impl ToString) -> Self {
        Self::Invalid(RemoteError::new(error))
    }
}

/// The request to every participant to answer a tick.
#[derive(Serialize, Deserialize)]
pub struct TickRequest<'a> {
    /// The run that the tick belongs to.
    pub epoch: Epoch,
    /// The tick to answer.
    pub tick: Cow<'a, Tick>,
    /// The memory for each process that is new to its role.
    pub handovers: Vec<Handover>,
    /// On the real-time clock, the commands of earlier ticks that a participant may have skipped.
    pub undelivered: Cow<'a, [UndeliveredCommand]>,
}

/// A command of an earlier tick that some participant has not answered.
#[derive(Clone, Serialize, Deserialize)]
pub struct UndeliveredCommand {
    /// The index of the tick that held the command.
    pub tick_index: u64,
    /// The command, as that tick held it.
    pub issued: IssuedCommand,
}

/// The state from which a process that has not answered yet is to start.
#[derive(Serialize, Deserialize)]
pub struct Handover {
    /// The process that takes over.
    pub to: InstanceId,
    /// The node of that process that takes over.
    pub node_name: String,
    /// The index of the first tick that the memory has not seen.
    pub next_index: u64,
    /// The participant's memory.
    pub memory: Memory,
}

/// A participant's answer to a [`TickRequest`].
#[derive(Clone, Serialize, Deserialize)]
pub struct TickReply {
    /// The run that the tick belongs to.
    pub epoch: Epoch,
    /// The process that answers.
    pub sender: InstanceId,
    /// The index of the tick that is answered.
    pub index: u64,
    /// The answer, or why the run cannot go on.
    pub answer: Result<Answer, RemoteError>,
    /// The participant's memory after this tick, from which another process could take over.
    pub memory: Memory,
}

/// The replies of some of the nodes of one process.
#[derive(Serialize, Deserialize)]
pub struct TickReplies<'a>(pub Vec<Cow<'a, TickReply>>);

/// A node that a client means to be.
#[derive(Clone, Serialize, Deserialize)]
pub struct NodeClaim {
    /// The node's full name.
    pub name: String,
    /// Whether the node's start-up parameters are in place, so that the first tick may begin.
    pub is_ready: bool,
}

/// A client's periodic message to `dynamics`, which repeats everything that the client wants.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Heartbeat {
    /// The run that the client follows.
    pub epoch: Epoch,
    /// The client's process.
    pub sender: InstanceId,
    /// The revision of the world that the client has.
    pub revision: Option<u32>,
    /// The nodes that the client means to be. A tool is none, and a fleet is one for each robot.
    pub nodes: Vec<NodeClaim>,
    /// The client's commands that have no result yet.
    pub commands: Vec<(CommandId, Command)>,
    /// How far the bag has got, if the client is the recorder and has opened one.
    pub bag: Option<BagStatus>,
    /// What the client has logged, until `dynamics` confirms that it has it for the run's results.
    pub warnings: Vec<String>,
}

/// The state of the recorder's bag.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum BagStatus {
    /// The bag has `recorded` ticks, of which `flushed` would survive if the recorder were killed.
    Open { recorded: u64, flushed: u64 },
    /// The bag is complete.
    Closed,
    /// The bag cannot be written.
    Failed(RemoteError),
}

/// A broadcast from `dynamics`.
#[derive(Serialize, Deserialize)]
pub struct Notice {
    /// The present run.
    pub epoch: Epoch,
    /// The epoch that this `dynamics` began with.
    pub first_epoch: Epoch,
    /// What is announced.
    pub body: NoticeBody,
}

/// What a [`Notice`] announces. A variant with an [`InstanceId`] is for that client alone.
#[derive(Serialize, Deserialize)]
pub enum NoticeBody {
    /// The server's heartbeat, with why the simulation waits, and whether it is closing its bag.
    Alive {
        paused: Option<String>,
        ending: bool,
        /// The spawned robots that the server's own fleet process is to fly.
        adopted_robots: Vec<String>,
    },
    /// The world, as JSON.
    World(String),
    /// What became of a client's commands.
    Results(InstanceId, Vec<(CommandId, CommandResult)>),
    /// These warnings of a client are now in the run's results.
    WarningsKept(InstanceId, Vec<String>),
    /// A client cannot be the node that it means to be.
    Dismissed(InstanceId, Dismissal),
    /// The simulation is over.
    Ended,
}

/// Why a process cannot be the node that it means to be.
#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
pub enum Dismissal {
    /// Another live process has the name.
    #[error("duplicate name: {name} is running already")]
    DuplicateName { name: String },
    /// The process is a recorder, and the run has no bag.
    #[error("this simulation was started with --no-record")]
    NotRecording,
}

/// Finished ticks, for the recorder.
#[derive(Serialize, Deserialize)]
pub struct TickBatch {
    /// The recorder's process.
    pub to: InstanceId,
    /// Where the bag is written, and what it holds.
    pub bag: BagPlan,
    /// How many ticks a recorder has flushed, so that they can no longer be sent.
    pub flushed_ticks: u64,
    /// The ticks' world as JSON, unless the batch before had the same.
    pub world: Option<String>,
    /// The encoded ticks, each with its answers.
    pub records: Vec<Vec<u8>>,
    /// How the bag ends, once the run is over.
    pub end: Option<BagEnd>,
}

/// The instruction to close a bag.
#[derive(Serialize, Deserialize)]
pub struct BagEnd {
    /// The number of ticks that the bag must have first.
    pub ticks: u64,
    /// The `summary.json` to store in the bag.
    pub summary_json: String,
}
