//! Guests in the lockstep. Each is shown a tick before the participants are, and its answer becomes commands of that tick.

use lodestone_console::Failure;
use lodestone_guest as guest;
use lodestone_messages::Message;
use lodestone_messages::lodestone_msgs::{GuestAnswer, GuestTick};
use lodestone_model::{Clock, Command, World};
use lodestone_ros::{Subscription, failure};
use lodestone_sim::Tick;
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
                .create_publisher_untyped(
                    TICK_TOPIC,
                    GuestTick::SCHEMA.name,
                    QosProfile::default().keep_last(1),
                )
                .map_err(failure)?,
            answers: Subscription::new(
                node,
                ANSWER_TOPIC,
                QosProfile::default().best_effort().keep_last(256),
            )?,
            members: Vec::new(),
            serial: 0,
        };
        for name in expected {
            guests.members.retain(|guest| guest.name != *name);
            guests.members.push(Guest {
                name: name.clone(),
                is_expected: true,
                answer: None,
            });
        }
        Ok(guests)
    }

    /// The message for a new tick, if anyone wants it.
    pub fn open(&mut self, world: &World, tick: &Tick) -> Option<Vec<u8>> {
        self.serial += 1;
        if self.members.is_empty()
            && self
                .ticks
                .get_inter_process_subscription_count()
                .is_ok_and(|count| count == 0)
        {
            return None;
        }
        Some(guest::shown_tick(world, tick, self.serial).encode())
    }

    pub fn send(&self, message: &[u8]) {
        // It is sent again until it is answered.
        let _ = self.ticks.publish_raw(message);
    }

    /// After each spin. `is_open` says whether the latest tick can still take answers.
    pub fn hear(&mut self, world: &World, is_open: bool) {
        let Some(answer) = self.answers.take() else {
            return;
        };
        let known = self
            .members
            .iter()
            .position(|guest| guest.name == answer.guest);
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
        self.members
            .iter()
            .filter(|guest| guest.answer.is_none())
            .map(|guest| format!("guest {:?}", guest.name))
    }

    /// Stops waiting for those that came by themselves.
    pub fn dismiss_silent(&mut self) {
        for guest in self
            .members
            .extract_if(.., |guest| guest.answer.is_none() && !guest.is_expected)
        {
            tracing::warn!(
                "guest {:?} is silent, and the simulation goes on without it",
                guest.name
            );
        }
    }

    /// Each with its guest's name. An error is a command that could not be read.
    pub fn take_commands(
        &mut self,
        world: &World,
    ) -> Vec<(String, Result<Command, guest::AnswerError>)> {
        let mut commands = Vec::new();
        self.members.retain_mut(|guest| {
            let Some(answer) = guest.answer.take() else {
                return true;
            };
            commands.extend(
                guest::commands(&answer, world).map(|command| (guest.name.clone(), command)),
            );
            !answer.leave
        });
        commands
    }
}
