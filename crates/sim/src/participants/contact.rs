//! Answers with the law of contact, never a force: one held for a whole tick would add energy to every bounce.
//! It also keeps which latches are armed.

use crate::Tick;
use lodestone_model::{Command, LatchOrder, World, WorldCommand};
use lodestone_physics::contact::{ContactLaw, LatchId};
use lodestone_physics::with_body_ids;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Arming {
    /// Each with the tick at which it arms itself again, if it will.
    released: BTreeMap<LatchId, Option<u64>>,
    bodies_seen: usize,
}

impl Arming {
    pub fn step(&mut self, world: &World, tick: &Tick) -> ContactLaw {
        let mut law = world.settings.contact_law(&world.bodies);
        self.update(world, tick, &mut law);
        law
    }

    /// For a law of this same world.
    pub fn update(&mut self, world: &World, tick: &Tick, law: &mut ContactLaw) {
        self.admit(world);
        self.released
            .retain(|_, until| until.is_none_or(|until| until > tick.index));
        for command in tick.commands() {
            match command {
                Command::Latch { body, latch, order } => {
                    self.obey(world, tick, body, latch, *order)
                }
                Command::World(WorldCommand::Restore) => {
                    *self = Self::default();
                    self.admit(world);
                }
                _ => {}
            }
        }
        law.released.clear();
        law.released.extend(self.released.keys());
    }

    fn admit(&mut self, world: &World) {
        for (body, own) in with_body_ids(&world.bodies).skip(self.bodies_seen) {
            let unarmed = own
                .mechanism
                .fittings
                .latches
                .iter()
                .enumerate()
                .filter(|(_, latch)| !latch.starts_armed);
            self.released
                .extend(unarmed.map(|(latch, _)| (LatchId { body, latch }, None)));
        }
        self.bodies_seen = world.bodies.len();
    }

    fn obey(&mut self, world: &World, tick: &Tick, body: &str, latch: &str, order: LatchOrder) {
        // Its body may have been deleted later in the same tick.
        let Ok(id) = world.find(body).and_then(|body| {
            Ok(LatchId {
                body,
                latch: world.bodies[body].latch(latch)?,
            })
        }) else {
            return;
        };
        let rearm_s = world.bodies[id.body].mechanism.fittings.latches[id.latch].rearm_s;
        match order {
            LatchOrder::Arm => self.released.remove(&id),
            LatchOrder::Release if self.released.get(&id) == Some(&None) => None,
            LatchOrder::Release => self.released.insert(
                id,
                rearm_s.map(|seconds| tick.index + world.ticks_in(seconds).max(1)),
            ),
            LatchOrder::Disable => self.released.insert(id, None),
        };
    }
}
