//! What a client can tell of a simulation from its public topics and services: its world, whether
//! it is still there, and whether it is paused.

use crate::{LOST_TIMEOUT, QUIET_SEARCH, SessionError};
use futures::FutureExt;
use lodestone_console::Failure;
use lodestone_lockstep::wire::LIVENESS_TIMEOUT;
use lodestone_lockstep::{LockstepServer, POLL, RateLimiter};
use lodestone_messages::diagnostic_msgs::DiagnosticArray;
use lodestone_messages::lodestone_msgs as msg;
use lodestone_model::World;
use lodestone_ros::{OwnedNode, PendingResponse, Subscription, poll, ros_failure};
use lodestone_topics::WORLD_TOPIC;
use r2r::QosProfile;
use r2r::simulation_interfaces::srv::GetSimulationState;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// After this long without news, the monitor asks the simulation for its state, at this period.
const ASK_AFTER: Duration = Duration::from_millis(500);
/// A request for the state that has no reply is repeated only after this long. `dynamics` blocks
/// for a while on each request whose client has gone, so requests must not pile up.
const REPEAT_AFTER: Duration = Duration::from_secs(5);
/// A pause is over if it has not been reported for this long. `dynamics` reports each second.
const PAUSE_TIMEOUT: Duration = Duration::from_millis(2500);
/// The `SimulationState`s that do not tick: stopped and paused.
const HALTED_STATES: [u8; 2] = [0, 2];

/// A tool's node, and its view of the simulation.
pub struct SimulationMonitor {
    /// The tool's node, which is hidden.
    pub node: OwnedNode,
    /// The latest world that was published.
    pub world: Option<Rc<World>>,
    /// When the simulation was first heard.
    pub connected_at: Option<Instant>,
    /// Whether the simulation has begun again since it was first heard.
    pub was_reset: bool,
    world_revision: Option<u32>,
    worlds: Subscription<msg::World>,
    diagnostics: Subscription<DiagnosticArray>,
    state_client: r2r::Client<GetSimulationState::Service>,
    state_service_found: PendingResponse<()>,
    state_requests: Vec<PendingResponse<GetSimulationState::Response>>,
    state_timer: RateLimiter,
    /// When the latest request for the state was sent, until any has a reply.
    asked_at: Option<Instant>,
    stop: Arc<AtomicBool>,
    last_spin: Instant,
    /// How long the simulation has not been heard. It leaves out any freeze of this process.
    silence: Duration,
    /// Why the simulation is paused, and when it last said so.
    pause: Option<(String, Instant)>,
}

impl SimulationMonitor {
    /// Waits for the simulation's world. The timeout ends once the simulation has been heard.
    pub fn connect(timeout: Duration) -> Result<(Self, Rc<World>), Failure> {
        let mut monitor = Self::new()?;
        let started = Instant::now();
        let mut has_told = false;
        loop {
            monitor.spin()?;
            if let Some(world) = monitor.world.clone() {
                return Ok((monitor, world));
            }
            if monitor.connected_at.is_some() {
                if monitor.is_interrupted() {
                    return Err(SessionError::Interrupted.into());
                }
            } else if monitor.is_interrupted() || started.elapsed() > timeout {
                return Err(SessionError::NoSimulation.into());
            } else if started.elapsed() > QUIET_SEARCH && !has_told {
                tracing::info!("waiting for a simulation");
                has_told = true;
            }
        }
    }

    fn new() -> Result<Self, Failure> {
        let stop = lodestone_console::stop_flag()?;
        let mut node = lodestone_ros::create_hidden_node()?;
        let latched = QosProfile::default().keep_last(1).transient_local();
        let best_effort = QosProfile::default().best_effort().keep_last(1);
        let state_client = node.create_client("/get_simulation_state", QosProfile::default());
        let state_client = state_client.map_err(ros_failure)?;
        let found = r2r::Node::is_available(&state_client).map_err(ros_failure)?;
        Ok(Self {
            worlds: Subscription::new(&mut node, WORLD_TOPIC, latched)?,
            diagnostics: Subscription::new(&mut node, "/diagnostics", best_effort)?,
            node,
            world: None,
            connected_at: None,
            was_reset: false,
            world_revision: None,
            state_service_found: Some(found.boxed_local()),
            state_client,
            state_requests: Vec::new(),
            state_timer: RateLimiter::new(ASK_AFTER),
            asked_at: None,
            stop,
            last_spin: Instant::now(),
            silence: Duration::ZERO,
            pause: None,
        })
    }

    /// Returns whether the user has pressed Ctrl-C.
    pub fn is_interrupted(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// Returns whether the simulation has just said that it is paused, or waits for a node.
    pub fn is_paused(&self) -> bool {
        self.pause.is_some()
    }

    /// Returns whether the simulation has just said that it waits for a node. That is the only
    /// cause of a pause that nobody asked for.
    pub fn is_waiting_for_node(&self) -> bool {
        let pause = self.pause.as_ref();
        pause.is_some_and(|(reason, _)| reason != LockstepServer::PAUSED_ON_REQUEST)
    }

    /// Returns how long the simulation has not been heard.
    pub fn silence(&self) -> Duration {
        self.silence
    }

    /// Notes that the simulation was heard.
    pub fn note_alive(&mut self) {
        self.connected_at.get_or_insert_with(Instant::now);
        self.silence = Duration::ZERO;
    }

    /// Spins the node once. Returns the time since the last spin, without any freeze of this
    /// process. It fails when the simulation is gone.
    pub fn spin(&mut self) -> Result<Duration, Failure> {
        // Sleeping, and not waiting for messages, keeps a fast simulation from waking this often.
        std::thread::sleep(POLL);
        self.node.spin_once(Duration::ZERO);
        let last_spin = std::mem::replace(&mut self.last_spin, Instant::now());
        let elapsed = last_spin.elapsed().min(LIVENESS_TIMEOUT);
        self.silence += elapsed;
        self.pause
            .take_if(|(_, reported)| reported.elapsed() > PAUSE_TIMEOUT);
        if let Some(message) = self.worlds.take() {
            let world = lodestone_record::recorded::world_from_message(&message);
            let world = world.map_err(|cause| Failure::Run(format!("{WORLD_TOPIC}: {cause}")))?;
            self.world = Some(Rc::new(world));
            let last_revision = self.world_revision.replace(message.revision);
            self.was_reset |= last_revision.is_some_and(|last| message.revision <= last);
            self.note_alive();
        }
        if let Some(report) = self.diagnostics.take()
            && let Some(status) = report.status.iter().find(|part| part.name == "/dynamics")
        {
            self.note_alive();
            if status.message.starts_with("paused") {
                self.note_pause(&status.message);
            }
        }
        self.ask_for_state()?;
        if self.connected_at.is_some() && self.silence > LOST_TIMEOUT {
            return Err(SessionError::Lost.into());
        }
        Ok(elapsed)
    }

    /// A simulation that was paused on request publishes nothing, so it must be asked.
    fn ask_for_state(&mut self) -> Result<(), Failure> {
        if poll(&mut self.state_service_found)?.is_some() {
            // This gives the server a period to discover the client in turn.
            self.state_timer.is_due();
        }
        let is_found = self.state_service_found.is_none();
        let awaits_reply = self.asked_at.is_some_and(|at| at.elapsed() < REPEAT_AFTER);
        if is_found && !awaits_reply && self.silence > ASK_AFTER && self.state_timer.is_due() {
            self.asked_at = Some(Instant::now());
            let response = self.state_client.request(&Default::default());
            self.state_requests
                .push(Some(response.map_err(ros_failure)?.boxed_local()));
        }
        for mut request in std::mem::take(&mut self.state_requests) {
            let Some(response) = poll(&mut request)? else {
                self.state_requests.push(request);
                continue;
            };
            self.asked_at = None;
            self.note_alive();
            if HALTED_STATES.contains(&response.state.state) {
                self.note_pause(LockstepServer::PAUSED_ON_REQUEST);
            }
        }
        Ok(())
    }

    fn note_pause(&mut self, reason: &str) {
        if self.pause.as_ref().is_none_or(|(told, _)| told != reason) {
            tracing::warn!("the simulation is {reason}");
        }
        self.pause = Some((reason.into(), Instant::now()));
    }
}
