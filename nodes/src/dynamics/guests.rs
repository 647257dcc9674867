//! Guests in the lockstep. Each is shown a tick before the participants are, and its answer becomes commands of that tick.

use crate::ros::{Subscription, failure, inputs};
use lodestone_console::Failure;
use lodestone_flight::GuestInput;
use lodestone_messages::Message;
use lodestone_messages::lodestone_msgs::{GuestActuation, GuestAnswer, GuestBody, GuestControl, GuestLoad, GuestTick};
use lodestone_model::{Clock, Command, Push, World};
use lodestone_physics::Wrench;
use lodestone_physics::step::Axes;
use lodestone_sim::Tick;
use lodestone_sim::topics::{WORLD_FRAME, convert};
use r2r::{Node, PublisherUntyped, QosProfile};

const TICK_TOPIC: &str = "/lodestone/guest/tick";
const ANSWER_TOPIC: &str = "/lodestone/guest/answer";
const MAX_GUESTS: usize = 64;

struct Guest {
    name: String,
    /// The scenario names it, so the simulation waits for it however long it takes.
    is_expected: bool,
    /// Not yet made into commands.
    answer: Option<GuestAnswer>,
}

pub struct Guests {
    ticks: PublisherUntyped,
    answers: Subscription<GuestAnswer>,
    /// In the order in which their commands are taken.
    members: Vec<Guest>,
    serial: u64,
}

impl Guests {
    pub fn new(node: &mut Node, expected: &[String]) -> Result<Self, Failure> {
        let mut guests = Self {
            ticks: node
                .create_publisher_untyped(TICK_TOPIC, GuestTick::SCHEMA.name, QosProfile::default().keep_last(1))
                .map_err(failure)?,
            answers: Subscription::new(node, ANSWER_TOPIC, QosProfile::default().best_effort().keep_last(256))?,
            members: Vec::new(),
            serial: 0,
        };
        for name in expected {
            guests.members.retain(|guest| guest.name != *name);
            guests.members.push(Guest { name: name.clone(), is_expected: true, answer: None });
        }
        Ok(guests)
    }

    /// The message for a new tick, if anyone wants it.
    pub fn open(&mut self, world: &World, tick: &Tick) -> Option<Vec<u8>> {
        self.serial += 1;
        if self.members.is_empty() && self.ticks.get_inter_process_subscription_count().is_ok_and(|count| count == 0) {
            return None;
        }
        let body = |(index, body): (usize, &lodestone_model::Body)| {
            let (truth, estimate) = (tick.states[index].root(), tick.estimate(index));
            GuestBody {
                name: body.name.clone(),
                pose: convert::pose(&truth.pose),
                twist: convert::nasa_twist(&truth),
                estimated_pose: convert::pose(&estimate.pose),
                estimated_twist: convert::nasa_twist(&estimate),
                inertia: convert::inertia(&body.mechanism.locked_mass(&tick.states[index])),
                wheel_momentum: tick.states[index].wheels.iter().map(|wheel| wheel.momentum_n_m_s).collect(),
            }
        };
        let (header, bodies) =
            (convert::header(&convert::stamp(world, tick.index), WORLD_FRAME), world.present().map(body).collect());
        Some(GuestTick { header, serial: self.serial, tick: tick.index, step_s: world.tick_s(), bodies }.encode())
    }

    pub fn send(&self, message: &[u8]) {
        // It is sent again until it is answered.
        let _ = self.ticks.publish_raw(message);
    }

    /// After each spin. `is_open` says whether the latest tick can still take answers.
    pub fn hear(&mut self, world: &World, is_open: bool) {
        let Some(answer) = self.answers.take() else { return };
        let known = self.members.iter().position(|guest| guest.name == answer.guest);
        let counts = is_open && answer.serial == self.serial || world.clock == Clock::Realtime;
        match known {
            Some(index) if counts => self.members[index].answer = Some(answer),
            Some(index) if answer.leave => drop(self.members.remove(index)),
            None if !answer.leave && self.members.len() < MAX_GUESTS => {
                tracing::info!("guest {:?} has joined the lockstep", answer.guest);
                self.members.push(Guest {
                    name: answer.guest.clone(),
                    is_expected: false,
                    answer: counts.then_some(answer),
                });
            }
            _ => {}
        }
    }

    pub fn unanswered(&self) -> impl Iterator<Item = String> {
        self.members.iter().filter(|guest| guest.answer.is_none()).map(|guest| format!("guest {:?}", guest.name))
    }

    /// Stops waiting for those that came by themselves.
    pub fn dismiss_silent(&mut self) {
        for guest in self.members.extract_if(.., |guest| guest.answer.is_none() && !guest.is_expected) {
            tracing::warn!("guest {:?} is silent, and the simulation goes on without it", guest.name);
        }
    }

    /// Each with its guest's name. An error is a command that could not be read.
    pub fn take_commands(&mut self, world: &World) -> Vec<(String, Result<Command, String>)> {
        let mut commands = Vec::new();
        self.members.retain_mut(|guest| {
            let Some(answer) = guest.answer.take() else { return true };
            let loads = answer.loads.iter().map(|load| Ok(push(load, world.tick_s())));
            commands.extend(
                answer
                    .controls
                    .iter()
                    .map(|own| guide(own, world))
                    .chain(loads)
                    .chain(answer.actuations.iter().flat_map(actuate).map(Ok))
                    .map(|command| (guest.name.clone(), command)),
            );
            !answer.leave
        });
        commands
    }
}

fn guide(control: &GuestControl, world: &World) -> Result<Command, String> {
    let input = match control.level {
        0 => GuestInput::Wrench(inputs::wrench(&control.wrench)),
        1 => inputs::setpoint(&control.setpoint)?,
        2 => inputs::nozzles(&control.nozzles, world.robot(Some(&control.body))?.2.fans.modules.len()),
        other => return Err(format!("a control's level is 0 (WRENCH), 1 (SETPOINT) or 2 (NOZZLES), got {other}")),
    };
    Ok(Command::Guide { body: control.body.clone(), input })
}

fn push(load: &GuestLoad, tick_s: f64) -> Command {
    let Wrench { force: force_n, torque: torque_n_m } = inputs::wrench(&load.wrench);
    let (link, axes) = (
        Some(load.link.clone()).filter(|link| !link.is_empty()),
        if load.in_body_axes { Axes::Body } else { Axes::World },
    );
    Command::Push(Push { body: load.body.clone(), link, force_n, torque_n_m, axes, for_s: Some(tick_s) })
}

fn actuate(GuestActuation { body, coils, wheel_torques }: &GuestActuation) -> impl Iterator<Item = Command> {
    let of_coils = (!coils.is_empty()).then(|| Command::Drive { body: body.clone(), drives: inputs::drives(coils) });
    let of_wheels =
        (!wheel_torques.is_empty()).then(|| Command::Wheels { body: body.clone(), torques_n_m: wheel_torques.clone() });
    of_coils.into_iter().chain(of_wheels)
}
