//! All of `dynamics`'s traffic but the tick itself: heartbeats, the world, commands, parameters and the bag.

use super::plant_inputs::PlantInputs;
use super::settings::{Host, Own};
use lodestone_bag::Destination;
use lodestone_console::Failure;
use lodestone_lockstep::backlog::Feed;
use lodestone_lockstep::command_queue::Desk;
use lodestone_lockstep::registry::Seats;
use lodestone_lockstep::wire::{
    Batch, CALM_HEARTBEAT, Epoch, HEARTBEAT, News, Notice, RECORDER_SEAT, Reply, Request,
};
use lodestone_model::World;
use lodestone_record::EarlierRun;
use lodestone_ros as ros;
use lodestone_ros::channel::{Receiver, Sender};
use lodestone_ros::{Every, POLL, ParameterServer, Publishers};
use lodestone_sim::{Finished, Summary};
use lodestone_topics as topics;
use std::rc::Rc;
use std::time::{Duration, Instant, SystemTime};

pub struct Exchange {
    pub epoch: Epoch,
    first_epoch: Epoch,
    /// The hidden one.
    pub node: ros::OwnedNode,
    pub public: Publishers,
    pub parameters: ParameterServer,
    pub own: Own,
    pub seats: Seats,
    pub desk: Desk,
    /// Why the simulation waits, if it does.
    pub paused: Option<String>,
    /// It waits because it was asked to.
    pub is_held: bool,
    /// The run that `--force` replaces. The recorder is told of no bag until it has been removed.
    pub earlier_run: Option<EarlierRun>,
    ending: bool,
    feed: Option<Feed>,
    /// The revision last sent, and its JSON.
    shared_world: Option<(u32, Rc<str>)>,
    world_is_wanted: bool,
    notices: Sender,
    batches: Sender,
    replies: Receiver<Reply>,
    requests: Receiver<Request>,
    /// From any other `dynamics` on this graph.
    rival_notices: Receiver<Notice>,
    heartbeat: Every,
    world_resend: Every,
    public_spin: Every,
    plant_inputs: PlantInputs,
    last_spin: Instant,
    time_listened: Duration,
    last_tick: Option<Instant>,
}

impl Exchange {
    pub fn new(
        mut public: ros::OwnedNode,
        own: Own,
        bag: Option<Destination>,
    ) -> Result<Self, Failure> {
        let mut node = ros::create_hidden_node()?;
        let epoch = SystemTime::UNIX_EPOCH
            .elapsed()
            .map_err(Failure::run)?
            .as_nanos() as Epoch;
        Ok(Self {
            epoch,
            first_epoch: epoch,
            is_held: false,
            earlier_run: None,
            notices: Sender::new::<Notice>(&mut node)?,
            batches: Sender::new::<Batch>(&mut node)?,
            replies: Receiver::new(&mut node)?,
            requests: Receiver::new(&mut node)?,
            rival_notices: Receiver::new(&mut node)?,
            node,
            parameters: ParameterServer::new(&mut public)?,
            public: Publishers::new(public),
            own,
            seats: Seats::default(),
            desk: Desk::default(),
            paused: None,
            ending: false,
            feed: bag.map(Feed::new),
            shared_world: None,
            world_is_wanted: false,
            heartbeat: Every::new(HEARTBEAT / 2),
            world_resend: Every::new(HEARTBEAT / 2),
            public_spin: Every::new(POLL),
            plant_inputs: PlantInputs::default(),
            last_spin: Instant::now(),
            time_listened: Duration::ZERO,
            last_tick: None,
        })
    }

    /// Starts a new epoch, which every node joins as if it were a new simulation.
    pub fn restart(&mut self, bag: Option<Destination>) {
        (self.epoch, self.last_tick) = (self.epoch + 1, None);
        (self.ending, self.shared_world, self.feed, self.plant_inputs) =
            (false, None, bag.map(Feed::new), PlantInputs::default());
        self.public.forget();
        self.seats.unready();
        self.desk.forget_clients();
        self.heartbeat.make_due();
        self.send_what_is_due();
    }

    pub fn is_recording(&self) -> bool {
        self.feed.is_some()
    }

    pub fn recorder_holds_up(&self) -> bool {
        let is_behind = |feed: &Feed| self.earlier_run.is_none() && !feed.has_room();
        self.feed
            .as_ref()
            .is_some_and(|feed| is_behind(feed) || !self.seats.is_alive(RECORDER_SEAT))
    }

    /// For when this run is sure to start.
    pub fn remove_earlier_run(&mut self) -> Result<(), String> {
        self.earlier_run
            .take()
            .map_or(Ok(()), EarlierRun::remove)
            .map_err(|error| error.to_string())
    }

    /// For a simulation that cannot wait. The error ends it.
    pub fn check_backlog(&self) -> Result<(), String> {
        self.feed.iter().try_for_each(Feed::check_backlog)
    }

    pub fn announce(&self, news: News) {
        self.notices.send(&Notice {
            epoch: self.epoch,
            first_epoch: self.first_epoch,
            news,
        });
    }

    /// Sends the world if it has changed.
    pub fn share_world(&mut self, world: &World) {
        if self
            .shared_world
            .as_ref()
            .is_none_or(|shared| shared.0 != world.revision)
        {
            let json = world.to_json();
            self.shared_world = Some((world.revision, json.as_str().into()));
            self.announce(News::World(json));
        }
    }

    pub fn publish(&mut self, finished: Finished) {
        self.last_tick = Some(Instant::now());
        topics::write_plant(&mut self.public, finished);
        if let (Some(feed), Some((_, world_json))) = (&mut self.feed, &self.shared_world) {
            feed.push(finished, world_json.clone());
        }
        self.desk
            .observe(finished)
            .into_iter()
            .for_each(|news| self.announce(news));
    }

    /// Waits for a message, for at most `timeout`, and deals with any but a reply. The error ends the run.
    pub fn spin(&mut self, world: &World, timeout: Duration) -> Result<Option<Reply>, String> {
        self.excuse_absence();
        self.send_what_is_due();
        self.node.spin_once(timeout);
        // A freeze most likely falls in that wait.
        self.excuse_absence();
        if let Some(Notice {
            first_epoch,
            news: News::Alive { ending: false, .. },
            ..
        }) = self.rival_notices.take()
            && first_epoch < self.first_epoch
        {
            return Err(
                "another simulation is running on this ROS graph; stop it, or choose another ROS_DOMAIN_ID".into()
            );
        }
        if let Some(request) = self
            .requests
            .take()
            .filter(|request| request.epoch == self.epoch)
        {
            self.hear(request, world)?;
        }
        if self.public_spin.is_due() {
            self.serve_public(world);
        }
        Ok(self
            .replies
            .take()
            .filter(|reply| reply.epoch == self.epoch))
    }

    pub fn close_bag(&mut self, world: &World, summary: &Summary) -> Result<(), String> {
        self.excuse_absence();
        (self.ending, self.paused) = (true, None);
        self.heartbeat.make_due();
        if self.earlier_run.is_some() {
            // This run never started, and the bag in its folder is the earlier one's.
            return Ok(());
        }
        self.feed
            .iter_mut()
            .for_each(|feed| feed.close(summary.to_json()));
        while let Some(feed) = self.feed.as_mut().filter(|feed| !feed.is_closed()) {
            if !self.seats.is_alive(RECORDER_SEAT) {
                return feed.salvage();
            }
            self.spin(world, POLL)?;
        }
        Ok(())
    }

    pub fn announce_end(&mut self) {
        // This process is about to go, and with it any chance to send a lost message again.
        for _ in 0..5 {
            self.announce(News::Ended);
            std::thread::sleep(2 * POLL);
        }
    }

    /// A clock for others' silence. It leaves out long steps, and any time for which this process was frozen.
    pub fn time_listened(&self) -> Duration {
        self.time_listened
    }

    /// After a long step or a freeze, when heartbeats may be waiting unread.
    pub fn excuse_absence(&mut self) {
        let away = std::mem::replace(&mut self.last_spin, Instant::now()).elapsed();
        self.time_listened += away.min(HEARTBEAT);
        if away > HEARTBEAT {
            self.seats.excuse(away);
            self.desk.excuse(away);
        }
    }

    fn serve_public(&mut self, world: &World) {
        // The cap keeps a flood of input from starving the tick.
        for _ in 0..32 {
            self.public.node.spin_once(Duration::ZERO);
            self.parameters.serve(&mut Host {
                own: &mut self.own,
                world,
                desk: &mut self.desk,
            });
            let commands = self.plant_inputs.take(&mut self.public.node, world);
            if commands.is_empty() {
                break;
            }
            commands
                .into_iter()
                .for_each(|command| self.desk.submit_streamed(command));
        }
    }

    fn send_what_is_due(&mut self) {
        // Nodes learn of a simulation by its heartbeat, and it does not tick until they have.
        let is_calm = !self.ending
            && self
                .last_tick
                .is_some_and(|own| own.elapsed() < CALM_HEARTBEAT);
        if self.heartbeat.is_due_at(if is_calm {
            CALM_HEARTBEAT
        } else {
            HEARTBEAT / 2
        }) {
            let paused = self.paused.clone().or_else(|| {
                self.is_held
                    .then(|| "paused, until /set_simulation_state plays it".into())
            });
            self.announce(News::Alive {
                paused,
                ending: self.ending,
            });
        }
        if let Some((_, json)) = self
            .shared_world
            .as_ref()
            .filter(|_| self.world_is_wanted && self.world_resend.is_due())
        {
            self.announce(News::World(json.to_string()));
            self.world_is_wanted = false;
        }
        while let Some(batch) = self
            .feed
            .as_mut()
            .filter(|_| self.earlier_run.is_none())
            .and_then(Feed::next_batch)
        {
            self.batches.send(&batch);
        }
    }

    /// Another process has logged them, and they belong in this run's results.
    fn keep_warnings(&self, request: &Request) {
        for warning in &request.warnings {
            match &request.seat {
                Some(node) => lodestone_console::keep_warning(&format!("{node}: {warning}")),
                None => lodestone_console::keep_warning(warning),
            }
        }
        if !request.warnings.is_empty() {
            self.announce(News::WarningsKept(request.sender, request.warnings.clone()));
        }
    }

    fn hear(&mut self, request: Request, world: &World) -> Result<(), String> {
        let sender = request.sender;
        self.world_is_wanted |= request.revision != Some(world.revision);
        let claim = match request.seat.as_deref() {
            Some(RECORDER_SEAT) if !self.is_recording() => {
                Err("this simulation was started with --no-record".into())
            }
            Some(seat) => self.seats.claim(seat, &request),
            None => Ok(()),
        };
        if let Err(reason) = claim {
            self.announce(News::Dismissed(sender, reason));
            return Ok(());
        }
        if let Some(feed) = self
            .feed
            .as_mut()
            .filter(|_| self.seats.holder(RECORDER_SEAT) == Some(sender))
        {
            feed.hear(sender, request.bag.clone())?;
        }
        // A second node of one name must not act, even in the moment before it is dismissed.
        if request
            .seat
            .as_ref()
            .is_none_or(|seat| self.seats.holder(seat) == Some(sender))
        {
            self.keep_warnings(&request);
            self.desk
                .hear(request)
                .into_iter()
                .for_each(|news| self.announce(news));
        }
        Ok(())
    }
}
