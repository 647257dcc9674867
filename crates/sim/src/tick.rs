//! What `dynamics` tells the participants.

use crate::{Answer, EmffAnswer, FacilityReport, FormationAnswer, LogicReport, Readings, Timing};
use lodestone_flight::Intent;
use lodestone_model::{Command, World};
use lodestone_physics::step::ContactReport;
use lodestone_physics::{BodyState, LinkState};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tick {
    pub index: u64,
    /// Of the world that goes with this tick.
    pub revision: u32,
    /// The world is new, or differs from the last tick's.
    pub revised: bool,
    /// One per body.
    pub states: Vec<BodyState>,
    /// Participants act on nothing else.
    pub orders: Vec<Order>,
    /// From the step that led here.
    pub contacts: ContactReport,
    /// One per robot, in the order of the bodies.
    pub readings: Vec<Readings>,
    /// What the robots that are going somewhere told in the tick before, each with its body.
    pub intents: Vec<(usize, Intent)>,
    /// `None` unless the clock is real time.
    pub timing: Option<Timing>,
    pub logic: LogicReport,
    pub facility: Option<FacilityReport>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Order {
    pub command: Command,
    /// From the scenario, and not from a live graph.
    pub scripted: bool,
    /// From a participant's last answer. It is not recorded, since a rerun gives it again.
    pub is_relayed: bool,
}

/// A tick that every participant has answered.
#[derive(Clone, Copy)]
pub struct Finished<'a> {
    pub world: &'a World,
    pub tick: &'a Tick,
    /// In the order of the roster.
    pub answers: &'a [Answer],
}

impl<'a> Finished<'a> {
    pub fn emff(self) -> Option<&'a EmffAnswer> {
        if let Some(Answer::Emff(answer)) = self.answers.first() { Some(answer) } else { None }
    }

    pub fn formation(self) -> Option<&'a FormationAnswer> {
        if let Some(Answer::Formation(answer)) = self.answers.last() { Some(answer) } else { None }
    }
}

impl Tick {
    /// Of a body's root link: what its filter made of the tick before, or else the truth.
    pub fn estimate(&self, body: usize) -> LinkState {
        self.readings_of(body).and_then(|own| own.estimate).unwrap_or_else(|| self.states[body].root())
    }

    pub fn readings_of(&self, body: usize) -> Option<&Readings> {
        self.readings.iter().find(|own| own.body == body)
    }

    pub(crate) fn commands(&self) -> impl Iterator<Item = &Command> {
        self.orders.iter().map(|order| &order.command)
    }
}
