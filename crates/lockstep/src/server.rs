//! The server's side of everything but the tick itself: heartbeats, the world, commands and the bag.

use crate::backlog::Backlog;
use crate::wire::{
    Dismissal, Epoch, HEARTBEAT, Heartbeat, IDLE_HEARTBEAT, Notice, NoticeBody, RECORDER_NODE,
    TickBatch,
};
use crate::{CommandQueue, NodeRegistry, RateLimiter, RecordingError};
use lodestone_model::World;
use lodestone_record::BagPlan;
use lodestone_sim::FinishedTick;
use std::rc::Rc;
use std::time::{Duration, Instant, SystemTime};

/// The state that `dynamics` keeps about its clients.
pub struct LockstepServer {
    /// The present run.
    pub epoch: Epoch,
    /// The process that holds each node's name.
    pub nodes: NodeRegistry,
    /// The commands that wait to be taken.
    pub commands: CommandQueue,
    /// Why the simulation waits for a node, if it does.
    pub waiting_reason: Option<String>,
    /// Whether the simulation waits because it was asked to.
    pub is_paused: bool,
    /// Whether the recorder must not open the bag yet, since an earlier run is still in its folder.
    pub is_bag_blocked: bool,
    adopted_robots: Vec<String>,
    first_epoch: Epoch,
    is_ending: bool,
    backlog: Option<Backlog>,
    shared_world: Option<SharedWorld>,
    is_world_wanted: bool,
    send_notice: Box<dyn Fn(&Notice)>,
    heartbeat: RateLimiter,
    world_resend: RateLimiter,
    last_listened: Instant,
    time_listened: Duration,
    last_tick: Option<Instant>,
}

struct SharedWorld {
    revision: u32,
    json: Rc<str>,
}

impl LockstepServer {
    /// Starts a first epoch, which is recorded if it has a `bag`.
    pub fn new(bag: Option<BagPlan>, send_notice: impl Fn(&Notice) + 'static) -> Self {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let epoch = now.as_nanos() as Epoch;
        Self {
            epoch,
            nodes: NodeRegistry::default(),
            commands: CommandQueue::default(),
            waiting_reason: None,
            is_paused: false,
            is_bag_blocked: false,
            adopted_robots: Vec::new(),
            first_epoch: epoch,
            is_ending: false,
            backlog: bag.map(Backlog::new),
            shared_world: None,
            is_world_wanted: false,
            send_notice: Box::new(send_notice),
            heartbeat: RateLimiter::new(HEARTBEAT / 2),
            world_resend: RateLimiter::new(HEARTBEAT / 2),
            last_listened: Instant::now(),
            time_listened: Duration::ZERO,
            last_tick: None,
        }
    }

    /// Starts a new epoch, which every node joins as if it were a new simulation.
    pub fn restart(&mut self, bag: Option<BagPlan>) {
        self.epoch += 1;
        self.last_tick = None;
        self.is_ending = false;
        self.shared_world = None;
        self.backlog = bag.map(Backlog::new);
        self.nodes.clear_ready();
        self.commands.restart();
        self.heartbeat.make_due();
        self.send_due_notices();
    }

    /// Says which spawned robots the server's own fleet process is to fly.
    pub fn set_adopted_robots(&mut self, robots: &[String]) {
        if self.adopted_robots != robots {
            self.adopted_robots = robots.into();
            self.heartbeat.make_due();
        }
    }

    /// Broadcasts a notice.
    pub fn announce(&self, body: NoticeBody) {
        (self.send_notice)(&Notice {
            epoch: self.epoch,
            first_epoch: self.first_epoch,
            body,
        });
    }

    /// Broadcasts the world, if it has changed.
    pub fn share_world(&mut self, world: &World) {
        let shared = self.shared_world.as_ref();
        if shared.is_none_or(|shared| shared.revision != world.revision) {
            let json = world.to_json();
            self.shared_world = Some(SharedWorld {
                revision: world.revision,
                json: json.as_str().into(),
            });
            self.announce(NoticeBody::World(json));
        }
    }

    /// Broadcasts the server's heartbeat when it is due, and the world when a client lacks it.
    pub fn send_due_notices(&mut self) {
        // Nodes learn of a simulation by its heartbeat, and it does not tick until they have.
        let is_ticking = self
            .last_tick
            .is_some_and(|tick| tick.elapsed() < IDLE_HEARTBEAT);
        let is_idle = is_ticking && !self.is_ending;
        let period = if is_idle {
            IDLE_HEARTBEAT
        } else {
            HEARTBEAT / 2
        };
        if self.heartbeat.is_due_at(period) {
            let on_request = self.is_paused.then(|| Self::PAUSED_ON_REQUEST.into());
            self.announce(NoticeBody::Alive {
                paused: self.waiting_reason.clone().or(on_request),
                ending: self.is_ending,
                adopted_robots: self.adopted_robots.clone(),
            });
        }
        if let Some(world) = &self.shared_world
            && self.is_world_wanted
            && self.world_resend.is_due()
        {
            self.announce(NoticeBody::World(world.json.to_string()));
            self.is_world_wanted = false;
        }
    }

    /// The words for a pause that a user asked for.
    pub const PAUSED_ON_REQUEST: &str = "paused, until /set_simulation_state plays it";

    /// Returns whether a notice is from an older simulation, to which this one must give way.
    pub fn must_yield_to(&self, notice: &Notice) -> bool {
        matches!(notice.body, NoticeBody::Alive { ending: false, .. })
            && notice.first_epoch < self.first_epoch
    }

    /// Deals with a client's heartbeat. The error ends the run.
    pub fn receive(&mut self, heartbeat: Heartbeat, world: &World) -> Result<(), RecordingError> {
        if heartbeat.epoch != self.epoch {
            return Ok(());
        }
        let sender = heartbeat.sender;
        self.is_world_wanted |= heartbeat.revision != Some(world.revision);
        let mut holds_its_names = true;
        for claim in &heartbeat.nodes {
            let granted = match &self.backlog {
                None if claim.name == RECORDER_NODE => Err(Dismissal::NotRecording),
                _ => self.nodes.claim(claim, sender),
            };
            if let Err(dismissal) = granted {
                self.announce(NoticeBody::Dismissed(sender, dismissal));
            }
            holds_its_names &= self.nodes.holder(&claim.name) == Some(sender);
        }
        // A second node of one name must not act, even in the moment before it is dismissed.
        if !holds_its_names {
            return Ok(());
        }
        if self.nodes.holder(RECORDER_NODE) == Some(sender)
            && let Some(backlog) = &mut self.backlog
        {
            backlog.acknowledge(sender, heartbeat.bag)?;
        }
        // The client has logged its warnings, and they also belong in this run's results.
        for warning in &heartbeat.warnings {
            lodestone_console::keep_warning(warning);
        }
        if !heartbeat.warnings.is_empty() {
            self.announce(NoticeBody::WarningsKept(sender, heartbeat.warnings));
        }
        let results = self.commands.receive(sender, heartbeat.commands);
        if !results.is_empty() {
            self.announce(NoticeBody::Results(sender, results));
        }
        Ok(())
    }

    /// Returns the clock for timeouts. It leaves out long steps, and freezes of this process.
    pub fn time_listened(&self) -> Duration {
        self.time_listened
    }

    /// Advances the clock for timeouts. After a long step or a freeze, heartbeats may be waiting
    /// unread, so that time counts as nobody's silence.
    pub fn advance_timeout_clock(&mut self) {
        let away = std::mem::replace(&mut self.last_listened, Instant::now()).elapsed();
        self.time_listened += away.min(HEARTBEAT);
        if away > HEARTBEAT {
            self.nodes.extend_timeouts(away);
            self.commands.extend_timeouts(away);
        }
    }

    /// Queues a finished tick for the recorder.
    pub fn record(&mut self, finished: FinishedTick) {
        self.last_tick = Some(Instant::now());
        if let (Some(backlog), Some(world)) = (&mut self.backlog, &self.shared_world) {
            backlog.push(finished, world.json.clone());
        }
    }

    /// Returns the next batch for the recorder, if one is due.
    pub fn next_batch(&mut self) -> Option<TickBatch> {
        if self.is_bag_blocked {
            return None;
        }
        self.backlog.as_mut()?.next_batch()
    }

    /// Returns whether the run has a bag, and no live recorder.
    pub fn lacks_recorder(&self) -> bool {
        self.backlog.is_some() && !self.nodes.is_alive(RECORDER_NODE)
    }

    /// Returns whether the next tick must wait for the recorder, which is gone or behind.
    pub fn must_wait_for_recorder(&self) -> bool {
        let is_behind = |backlog: &Backlog| !self.is_bag_blocked && !backlog.is_window_open();
        self.backlog.as_ref().is_some_and(is_behind) || self.lacks_recorder()
    }

    /// Fails if the recorder is too far behind a simulation that cannot wait for it.
    pub fn check_backlog(&self) -> Result<(), RecordingError> {
        if self.backlog.as_ref().is_some_and(Backlog::is_overflowing) {
            return Err(RecordingError::TooFarBehind);
        }
        Ok(())
    }

    /// Ends the run, and asks for its bag to be closed with this summary in it.
    pub fn begin_closing(&mut self, summary_json: String) {
        self.advance_timeout_clock();
        self.is_ending = true;
        self.waiting_reason = None;
        self.heartbeat.make_due();
        if let Some(backlog) = &mut self.backlog {
            backlog.close(summary_json);
        }
    }

    /// Returns whether the bag is closed. If the recorder is gone, this process closes it.
    pub fn try_close(&mut self) -> Result<bool, RecordingError> {
        match &mut self.backlog {
            // A blocked run never started, and the bag in its folder is the earlier one's.
            Some(backlog) if !self.is_bag_blocked && !backlog.is_closed() => {
                if self.nodes.is_alive(RECORDER_NODE) {
                    return Ok(false);
                }
                backlog.salvage()?;
                Ok(true)
            }
            _ => Ok(true),
        }
    }
}
