//! A process's line to `dynamics`: it keeps the world up to date, and repeats commands until they have a verdict.

use crate as ros;
use crate::channel::{Receiver, Sender};
use crate::{Every, IDLE_POLL, POLL};
use lodestone_console::Failure;
use lodestone_lockstep::wire::{
    CALM_HEARTBEAT, Epoch, GoalNews, HEARTBEAT, News, Notice, Request, SILENCE, Ticket, Verdict,
};
use lodestone_model::{Command, World};
use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;
use std::time::{Duration, Instant};

/// Beyond this many waiting commands, a stream of goals or currents keeps only its latest.
const CROWDED: usize = 64;

/// For this long after a command, more are expected.
const ALERT: Duration = Duration::from_secs(1);

pub enum Event {
    /// Another simulation has taken the place of the one before.
    NewSimulation,
    Verdict(Ticket, Verdict),
    Goal(GoalNews),
    Ended,
}

pub struct Link {
    /// The hidden one.
    pub node: ros::OwnedNode,
    /// What is sent with every heartbeat.
    pub request: Request,
    pub world: Option<Rc<World>>,
    /// Why the simulation waits, if it does.
    pub paused: Option<String>,
    pub ending: bool,
    requests: Sender,
    notices: Receiver<Notice>,
    heartbeat: Every,
    heard: Option<Instant>,
    last_spin: Instant,
    started: Instant,
    next_ticket: Ticket,
    last_command: Instant,
}

impl Link {
    /// A node gives the seat that it means to take; a tool gives none.
    pub fn new(seat: Option<String>) -> Result<Self, Failure> {
        let mut node = ros::create_hidden_node()?;
        let sender = RandomState::new().hash_one(std::process::id());
        Ok(Self {
            requests: Sender::new::<Request>(&mut node)?,
            notices: Receiver::new(&mut node)?,
            node,
            request: Request {
                sender,
                seat,
                ..Request::default()
            },
            world: None,
            paused: None,
            ending: false,
            heartbeat: Every::new(HEARTBEAT),
            heard: None,
            last_spin: Instant::now(),
            started: Instant::now(),
            next_ticket: 0,
            last_command: Instant::now(),
        })
    }

    pub fn epoch(&self) -> Epoch {
        self.request.epoch
    }

    /// How long `dynamics` has not been heard.
    pub fn silence(&self) -> Duration {
        self.heard.unwrap_or(self.started).elapsed()
    }

    pub fn submit(&mut self, command: Command) -> Ticket {
        (self.next_ticket, self.last_command) = (self.next_ticket + 1, Instant::now());
        self.request.commands.push((self.next_ticket, command));
        self.send_soon();
        self.next_ticket
    }

    /// For a command from a topic, which makes earlier ones that are `alike` pointless.
    pub fn submit_latest(&mut self, command: Command, alike: impl Fn(&Command) -> bool) {
        if self.request.commands.len() >= CROWDED {
            self.request.commands.retain(|(_, waiting)| !alike(waiting));
        }
        self.submit(command);
    }

    /// For a command that is sampled: only the latest of those that are `alike` is ever wanted.
    pub fn submit_instead(&mut self, command: Command, alike: impl Fn(&Command) -> bool) {
        self.request.commands.retain(|(_, waiting)| !alike(waiting));
        self.submit(command);
    }

    /// After a change to `request` that should not wait for the next heartbeat.
    pub fn send_soon(&mut self) {
        self.heartbeat.make_due();
    }

    /// How often the process should look at its inputs.
    pub fn poll(&self) -> Duration {
        if self.last_command.elapsed() < ALERT {
            POLL
        } else {
            IDLE_POLL
        }
    }

    /// Waits for any message on this link's node, for at most [`Self::poll`]. Being dismissed is an error.
    pub fn spin(&mut self) -> Result<Vec<Event>, Failure> {
        if self.request.warnings.is_empty() {
            self.request.warnings = lodestone_console::take_warnings();
            if !self.request.warnings.is_empty() {
                self.send_soon();
            }
        }
        let Request {
            commands,
            watch,
            revision,
            ..
        } = &self.request;
        let is_calm = commands.is_empty() && watch.is_none() && revision.is_some();
        if self.heard.is_some()
            && self
                .heartbeat
                .is_due_at(if is_calm { CALM_HEARTBEAT } else { HEARTBEAT })
        {
            self.requests.send(&self.request);
        }
        let poll = self.poll();
        self.node.spin_once(poll);
        self.excuse_absence();
        let mut events = Vec::new();
        let Some(Notice {
            epoch,
            first_epoch,
            news,
        }) = self.notices.take()
        else {
            return Ok(events);
        };
        if epoch != self.epoch() {
            // Of two simulations on one graph the younger gives way, so follow the older; and follow it through a reset.
            let is_free =
                self.heard.is_none() || self.silence() > SILENCE || first_epoch <= self.epoch();
            if !is_free || !matches!(news, News::Alive { ending: false, .. }) {
                return Ok(events);
            }
            self.follow(epoch, &mut events);
        }
        self.heard = Some(Instant::now());
        let own = self.request.sender;
        match news {
            News::Alive { paused, ending } => (self.paused, self.ending) = (paused, ending),
            News::World(json) => self.adopt_world(&json)?,
            News::Verdicts(to, verdicts) if to == own => {
                for (ticket, verdict) in verdicts {
                    let was_waiting = self
                        .request
                        .commands
                        .extract_if(.., |waiting| waiting.0 == ticket)
                        .count()
                        > 0;
                    events.extend(was_waiting.then_some(Event::Verdict(ticket, verdict)));
                }
            }
            News::Watched(to, news) if to == own => events.push(Event::Goal(news)),
            News::WarningsKept(to, kept) if to == own => {
                self.request.warnings.retain(|sent| !kept.contains(sent))
            }
            News::Dismissed(to, reason) if to == own => return Err(Failure::BadInput(reason)),
            News::Ended => events.push(Event::Ended),
            _ => {}
        }
        Ok(events)
    }

    /// Time in which this process was frozen, or busy, is no silence of `dynamics`.
    fn excuse_absence(&mut self) {
        let now = Instant::now();
        let away = now - std::mem::replace(&mut self.last_spin, now);
        if away > SILENCE {
            self.heard = self.heard.map(|heard| now.min(heard + away));
        }
    }

    fn follow(&mut self, epoch: Epoch, events: &mut Vec<Event>) {
        if self.heard.is_some() {
            let lost = self.request.commands.drain(..);
            events.extend(lost.map(|(ticket, _)| {
                Event::Verdict(ticket, Err("the simulation was restarted".into()))
            }));
            events.push(Event::NewSimulation);
        }
        self.world = None;
        self.request = Request {
            epoch,
            revision: None,
            ready: false,
            bag: None,
            ..std::mem::take(&mut self.request)
        };
        self.send_soon();
    }

    fn adopt_world(&mut self, json: &str) -> Result<(), Failure> {
        let world: World = serde_json::from_str(json)
            .map_err(|cause| Failure::Run(format!("cannot read the world: {cause}")))?;
        self.request.revision = Some(world.revision);
        self.world = Some(Rc::new(world));
        Ok(())
    }
}
