//! The lockstep loop: take commands, ask the guests, call the tick, gather the answers, publish, integrate.

mod holding;
mod real_time;

use super::control::Control;
use super::entities::Entities;
use super::exchange::Exchange;
use super::guests::Guests;
use super::spawned::SpawnedNodes;
use lodestone_bag::Destination;
use lodestone_console::{Failure, Progress, SlowTicks};
use lodestone_lockstep::command_queue::OWN;
use lodestone_lockstep::roster::Roster;
use lodestone_lockstep::wire::{Call, News, RECORDER_SEAT, SILENCE, robot_of_seat};
use lodestone_model::{Clock, Command, FormationCommand, Scenario, WorldCommand};
use lodestone_physics::checkpoint::{Abandoned, catch_abandoned};
use lodestone_record::EarlierRun;
use lodestone_ros::channel::Sender;
use lodestone_ros::children;
use lodestone_ros::{Complaints, Every, IDLE_POLL, POLL};
use lodestone_sim::{Dynamics, Ending, Pace, Role, Summary, Tally};
use lodestone_topics as topics;
use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const RECALL: Duration = Duration::from_millis(20);
/// Nodes take a moment to find each other, which is no cause for a warning.
const FIRST_WAIT: Duration = Duration::from_secs(5);

/// Before it replaces a run, it listens for this long for an older simulation, to which it would have to give way.
const RIVAL_WAIT: Duration = Duration::from_secs(3);

/// A guest that the scenario does not name is waited for this long.
const GUEST_PATIENCE: Duration = Duration::from_secs(3);

/// Why the loop is left early.
enum Halt {
    Stopped,
    /// With the scenario to go on with.
    Reset(Box<Scenario>),
    Failed(String),
}

impl From<String> for Halt {
    fn from(cause: String) -> Self {
        Self::Failed(cause)
    }
}

pub struct Conductor {
    dynamics: Dynamics,
    exchange: Exchange,
    roster: Roster,
    calls: Sender,
    stop: Arc<AtomicBool>,
    pause_report: Every,
    /// On the real-time clock, the nodes that it goes on without.
    missed: Vec<String>,
    spawned: SpawnedNodes,
    control: Control,
    entities: Entities,
    guests: Guests,
    is_asking_guests: bool,
    complaints: Complaints,
    /// As it was given, which a reset goes back to.
    first_scenario: Scenario,
}

impl Conductor {
    pub fn new(
        scenario: &Scenario,
        dynamics: Dynamics,
        mut exchange: Exchange,
        stop: Arc<AtomicBool>,
        is_paused: bool,
    ) -> Result<Self, Failure> {
        let calls = Sender::new::<Call>(&mut exchange.node)?;
        let pause_report = Every::new(Duration::from_secs(1));
        Ok(Self {
            control: Control::new(&mut exchange.public.node, is_paused)?,
            entities: Entities::new(&mut exchange.public.node)?,
            guests: Guests::new(&mut exchange.node, &scenario.guests)?,
            is_asking_guests: false,
            complaints: Complaints::default(),
            first_scenario: scenario.clone(),
            dynamics,
            exchange,
            roster: Roster::default(),
            calls,
            stop,
            pause_report,
            missed: Vec::new(),
            spawned: SpawnedNodes::default(),
        })
    }

    /// How it ended, or why it could not go on; and after a reset, what is to follow.
    pub fn fly(
        &mut self,
        scenario: &Scenario,
        tally: &mut Tally,
    ) -> (Result<Ending, String>, Option<Scenario>) {
        match catch_abandoned(|| self.fly_to_the_end(scenario, tally))
            .unwrap_or_else(|Abandoned| Err(Halt::Stopped))
        {
            Ok(()) => (Ok(Ending::Completed), None),
            Err(Halt::Stopped) => (Ok(Ending::Stopped), None),
            Err(Halt::Reset(next)) => (Ok(Ending::Stopped), Some(*next)),
            Err(Halt::Failed(cause)) => (Err(cause), None),
        }
    }

    pub fn close_bag(&mut self, summary: &Summary) -> Result<(), String> {
        self.exchange.close_bag(self.dynamics.world(), summary)
    }

    pub fn restart(&mut self, scenario: &Scenario, bag: Option<Destination>) -> Result<(), String> {
        (self.dynamics, self.roster) = (Dynamics::new(scenario)?, Roster::default());
        self.spawned.keep_only(|node| {
            robot_of_seat(node).is_none_or(|own| scenario.robot_names().any(|robot| robot == own))
        });
        self.exchange.restart(bag);
        Ok(())
    }

    /// Removes the run that this one replaces, if its first tick has not done so.
    pub fn remove_earlier_run(&mut self) -> Result<(), String> {
        self.exchange.remove_earlier_run()
    }

    /// Lets the other nodes go, and every client that waits. Returns the run that it was to replace, if it never started.
    pub fn finish(mut self) -> Option<EarlierRun> {
        self.control.end();
        self.entities
            .awaiting
            .refuse_all("the simulation has ended");
        self.exchange.announce_end();
        self.spawned.keep_only(|_| false);
        self.exchange.earlier_run.take()
    }

    fn fly_to_the_end(&mut self, scenario: &Scenario, tally: &mut Tally) -> Result<(), Halt> {
        self.assemble()?;
        tracing::info!("running {}", scenario.name);
        let (mut pace, mut progress) = (Pace::default(), Progress::new(scenario));
        let slow_ticks = SlowTicks::watch("the tick", self.stop.clone());
        let is_realtime = scenario.world.clock == Clock::Realtime;
        loop {
            if self.hold()? {
                pace = Pace::default();
            }
            self.ask_guests(is_realtime)?;
            if is_realtime {
                self.call_in_real_time(&pace)?
            } else {
                self.call_in_lockstep()?
            }
            slow_ticks.begin_tick(self.dynamics.world().time_s(self.dynamics.tick().index));
            let answers = self
                .roster
                .answers(self.dynamics.world(), self.dynamics.tick())?;
            self.exchange.remove_earlier_run()?;
            let finished = self.dynamics.finished(&answers);
            tally.observe(finished);
            self.exchange.publish(finished);
            progress.update(finished.tick.index);
            if self.dynamics.is_at_end() {
                return Ok(());
            }
            self.entities.note(self.dynamics.tick());
            self.dynamics.advance(&answers)?;
            self.exchange.excuse_absence();
            if is_realtime {
                self.keep_time(&mut pace)?
            } else {
                self.await_turn(&mut pace)?
            }
        }
    }

    /// Before the first tick, every node must be there, with its start-up parameters taken.
    fn assemble(&mut self) -> Result<(), Halt> {
        let since = Instant::now();
        loop {
            self.take_commands();
            let unready = self
                .roster
                .unanswered(0)
                .filter(|name| !self.exchange.seats.is_ready(name));
            let absent: Vec<String> = unready
                .chain(self.exchange.recorder_holds_up().then_some(RECORDER_SEAT))
                .map(Into::into)
                .collect();
            self.note_absent(if since.elapsed() > FIRST_WAIT {
                &absent
            } else {
                &[]
            });
            if absent.is_empty()
                && (self.exchange.earlier_run.is_none() || since.elapsed() > RIVAL_WAIT)
            {
                return Ok(());
            }
            self.listen(POLL)?;
        }
    }

    /// The real-time clock waits for them only before its first tick. After that, their answers count when they come.
    fn ask_guests(&mut self, is_realtime: bool) -> Result<(), Halt> {
        let Some(message) = self
            .guests
            .open(self.dynamics.world(), self.dynamics.tick())
        else {
            return Ok(());
        };
        let since = self.exchange.time_listened();
        let mut resend = Every::new(RECALL);
        let waits = !is_realtime || self.dynamics.tick().index == 0;
        self.is_asking_guests = true;
        loop {
            if resend.is_due() {
                self.guests.send(&message);
            }
            let waited = self.exchange.time_listened().saturating_sub(since);
            if waited > GUEST_PATIENCE {
                self.guests.dismiss_silent();
            }
            let absent: Vec<String> = self.guests.unanswered().filter(|_| waits).collect();
            self.note_absent(if waited > SILENCE { &absent } else { &[] });
            if absent.is_empty() {
                break;
            }
            self.listen(POLL)?;
        }
        self.is_asking_guests = false;
        for (guest, command) in self.guests.take_commands(self.dynamics.world()) {
            let taken = command
                .map_err(String::from)
                .and_then(|command| self.dynamics.submit(command));
            taken.unwrap_or_else(|cause| {
                self.complaints
                    .warn(format!("refused from guest {guest:?}: {cause}"))
            });
        }
        Ok(())
    }

    /// No participant has seen the present tick yet, so commands can join it.
    fn await_turn(&mut self, pace: &mut Pace) -> Result<(), Halt> {
        loop {
            self.take_commands();
            let is_gone =
                self.exchange.is_recording() && !self.exchange.seats.is_alive(RECORDER_SEAT);
            self.note_absent(&Vec::from_iter(is_gone.then(|| RECORDER_SEAT.into())));
            let wait = match self.exchange.recorder_holds_up() {
                true => Some(POLL),
                // Steps that were asked for run as fast as they can.
                false if !self.control.is_playing() || self.control.has_replies() => None,
                false => pace.wait(Duration::from_secs_f64(
                    self.dynamics.world().tick_s() / self.exchange.own.speed.0,
                )),
            };
            let Some(wait) = wait else { return Ok(()) };
            self.listen(wait.min(IDLE_POLL))?;
        }
    }

    fn call(&self) {
        let (tick, undelivered) = (
            Cow::Borrowed(self.dynamics.tick()),
            Cow::Borrowed(&self.roster.undelivered[..]),
        );
        self.calls.send(&Call {
            epoch: self.exchange.epoch,
            tick,
            handovers: self.roster.handovers(&self.exchange.seats),
            undelivered,
        });
    }

    fn call_in_lockstep(&mut self) -> Result<(), Halt> {
        let index = self.dynamics.tick().index;
        let since = self.exchange.time_listened();
        let mut recall = Every::new(RECALL);
        loop {
            if recall.is_due() {
                self.call();
            }
            self.listen(POLL)?;
            if self.roster.unanswered(index).next().is_none() {
                self.note_absent(&[]);
                return Ok(());
            }
            let waited = self.exchange.time_listened().saturating_sub(since);
            if waited > SILENCE {
                let is_starting =
                    |name: &str| self.exchange.seats.holder(name).is_none() && waited < FIRST_WAIT;
                let absent: Vec<String> = self
                    .roster
                    .unanswered(index)
                    .filter(|name| !is_starting(name))
                    .map(Into::into)
                    .collect();
                self.note_absent(&absent);
            }
        }
    }

    fn listen(&mut self, timeout: Duration) -> Result<(), Halt> {
        if self.stop.load(Ordering::Relaxed) || self.control.is_quitting() {
            return Err(Halt::Stopped);
        }
        let reply = self.exchange.spin(self.dynamics.world(), timeout)?;
        self.guests
            .hear(self.dynamics.world(), self.is_asking_guests);
        self.control.serve();
        self.entities.serve(
            self.dynamics.world(),
            self.dynamics.tick(),
            &mut self.exchange.desk,
        );
        if let Some(reply) = reply.filter(|reply| reply.index <= self.dynamics.tick().index) {
            self.roster.accept(reply, &self.exchange.seats)?;
        }
        Ok(())
    }

    fn take_commands(&mut self) {
        let mut new_nodes = Vec::new();
        let verdicts = self.exchange.desk.submit_all(|command| {
            let node = match &command {
                Command::World(WorldCommand::Spawn(body)) if body.vehicle.is_some() => {
                    Some(Role::mobility_node_name(&body.name))
                }
                Command::Formation(FormationCommand::Goal(_))
                    if !self.dynamics.world().has_formation =>
                {
                    Some(Role::FORMATION_NODE.into())
                }
                _ => None,
            };
            self.dynamics
                .submit(command)
                .inspect(|()| new_nodes.extend(node))
        });
        // The world goes first, so that whoever hears a verdict already has its effect.
        self.exchange.share_world(self.dynamics.world());
        self.roster
            .follow(self.dynamics.world(), self.dynamics.tick().index);
        for (sender, ticket, verdict) in verdicts {
            match sender {
                OWN => drop(
                    self.exchange.parameters.settle(ticket, &verdict)
                        || self.entities.awaiting.settle(ticket, &verdict),
                ),
                _ => self
                    .exchange
                    .announce(News::Verdicts(sender, vec![(ticket, verdict)])),
            }
        }
        let world = self.dynamics.world();
        self.spawned.keep_only(|node| {
            robot_of_seat(node).is_none_or(|own| world.robots().any(|robot| robot.1.name == own))
        });
        new_nodes
            .into_iter()
            .for_each(|name| self.spawned.start(name, &self.exchange.seats));
    }

    /// Says, when it changes, which nodes the simulation waits for.
    fn note_absent(&mut self, absent: &[String]) {
        let (world, tick) = (self.dynamics.world(), self.dynamics.tick().index);
        let reason = (!absent.is_empty()).then(|| {
            format!(
                "paused at {} s, waiting for {}",
                world.time_s(tick),
                absent.join(" and ")
            )
        });
        if reason != self.exchange.paused {
            match &reason {
                Some(reason) => {
                    let nodes = absent.iter().filter(|name| name.starts_with('/'));
                    let commands: String = nodes
                        .map(|name| format!("\n    {}", children::command_line(name)))
                        .collect();
                    let advice = if commands.is_empty() {
                        ""
                    } else {
                        ". If it has stopped, start it again:"
                    };
                    // A pause changes no result, so it is no warning: equal runs must give equal summaries.
                    tracing::info!("{reason}{advice}{commands}");
                }
                None => tracing::info!("carrying on from {} s", world.time_s(tick)),
            }
            self.exchange.paused = reason;
        }
        if let Some(reason) = self
            .exchange
            .paused
            .as_ref()
            .filter(|_| self.pause_report.is_due())
        {
            topics::pause_report(&mut self.exchange.public, world, tick, reason);
            self.spawned.reap();
        }
    }
}
