//! The parts of r2r that the nodes use, with its traps dealt with once.

pub mod inputs;
pub mod parameter_values;
mod parameters;
mod publishers;
mod rosout;
mod services;
mod teardown;

pub use parameters::{ParameterHost, ParameterServer};
pub use publishers::Publishers;
pub use services::{Awaiting, Requests, reply, service};
pub use teardown::{OwnedNode, limit_exit};

use futures::{FutureExt, Stream, StreamExt};
use lodestone_console::Failure;
use lodestone_messages::Message;
use r2r::{Context, Node, QosProfile};
use std::marker::PhantomData;
use std::time::{Duration, Instant};

/// The longest that a node sleeps, and so how often it looks at its public inputs: while they come, and otherwise. The second
/// is over a tick, so that a graph at the speed of the clock wakes only for those.
pub const POLL: Duration = Duration::from_millis(4);
pub const IDLE_POLL: Duration = Duration::from_millis(50);

pub type Incoming<T> = Box<dyn Stream<Item = T> + Unpin>;

pub fn failure(cause: r2r::Error) -> Failure {
    Failure::Run(format!("ROS: {cause}"))
}

/// Unless the user has a profile of their own. Call it first, while the process has one thread.
#[allow(unsafe_code)]
pub fn use_own_dds_profile() {
    const VARIABLES: [&str; 2] = ["FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"];
    let profile = std::env::current_exe().unwrap_or_default().with_file_name("fastdds.xml");
    if profile.is_file() && VARIABLES.iter().all(|name| std::env::var_os(name).is_none()) {
        // SAFETY: there is no other thread that could be reading the environment.
        unsafe { std::env::set_var(VARIABLES[0], profile) };
    }
}

/// This program's arguments without ROS's, which run from `--ros-args` to `--` or the end.
pub fn own_arguments() -> Vec<String> {
    let mut for_ros = false;
    let is_own = |word: &String| {
        let was_for_ros = for_ros;
        for_ros = word == "--ros-args" || for_ros && word != "--";
        !(for_ros || was_for_ros)
    };
    std::env::args().filter(is_own).collect()
}

pub fn parse_arguments<T: clap::Parser>() -> T {
    T::parse_from(own_arguments())
}

/// A node whose name starts with `_` is hidden from `ros2 node list`.
pub fn create_node(name: &str) -> Result<OwnedNode, Failure> {
    // r2r panics on malformed --ros-args, after ROS has printed what is wrong with them.
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let context = std::panic::catch_unwind(Context::create);
    std::panic::set_hook(hook);
    let refusal = "ROS could not start: check --ros-args, the parameter files they name, and ROS_DOMAIN_ID";
    let context = context.map_err(|_| Failure::BadInput(refusal.into()))?.map_err(failure)?;
    let mut node = Node::create(context, name, "").map_err(failure)?;
    if !name.starts_with('_') {
        rosout::attach(&mut node)?;
    }
    Ok(node.into())
}

/// For this process's private traffic: apart from the public node, so that a tick waits on nothing else.
pub fn create_hidden_node() -> Result<OwnedNode, Failure> {
    create_node(&format!("_lodestone_{}", std::process::id()))
}

/// Each spin takes one message per subscription into a channel that drops what does not fit,
/// so every stream must be emptied after every spin.
pub fn take<T>(stream: &mut Incoming<T>) -> Option<T> {
    stream.next().now_or_never().flatten()
}

/// A subscription that is decoded by our own CDR.
pub struct Subscription<M>(Incoming<Vec<u8>>, PhantomData<M>);

impl<M: Message> Subscription<M> {
    pub fn new(node: &mut Node, topic: &str, qos: QosProfile) -> Result<Self, Failure> {
        Ok(Self(Box::new(node.subscribe_raw(topic, M::SCHEMA.name, qos).map_err(failure)?), PhantomData))
    }

    pub fn take(&mut self) -> Option<M> {
        let decoded = M::decode(&take(&mut self.0)?);
        decoded.inspect_err(|cause| tracing::warn!("a {} was ignored: {cause}", M::SCHEMA.name)).ok()
    }
}

/// Warns, but of the same thing again only after a second: a stream of bad input would fill the log.
#[derive(Default)]
pub struct Complaints(Option<(String, Instant)>);

impl Complaints {
    pub fn warn(&mut self, text: String) {
        if self.0.as_ref().is_none_or(|(last, when)| *last != text || when.elapsed() > Duration::from_secs(1)) {
            tracing::warn!("{text}");
            self.0 = Some((text, Instant::now()));
        }
    }
}

/// Says yes once in each period.
pub struct Every {
    period: Duration,
    last: Option<Instant>,
}

impl Every {
    pub fn new(period: Duration) -> Self {
        Self { period, last: None }
    }

    pub fn is_due(&mut self) -> bool {
        let is_due = self.last.is_none_or(|last| last.elapsed() >= self.period);
        if is_due {
            self.last = Some(Instant::now());
        }
        is_due
    }

    pub fn is_due_at(&mut self, period: Duration) -> bool {
        self.period = period;
        self.is_due()
    }

    pub fn make_due(&mut self) {
        self.last = None;
    }
}
