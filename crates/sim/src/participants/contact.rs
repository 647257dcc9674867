//! The `contact` participant. It answers with the law of contact, and keeps which latches are armed.
//!
//! It never answers with a force: one held for a whole tick would add energy to every bounce.

use crate::Tick;
use lodestone_model::{Command, LatchCommand, World, WorldCommand};
use lodestone_physics::contact::{ContactLaw, LatchId};
use lodestone_physics::with_body_ids;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What the `contact` participant remembers from tick to tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Arming {
    /// The latches that are not armed, each with the tick at which it arms itself again, if it will.
    released: BTreeMap<LatchId, Option<u64>>,
    /// How many of the world's bodies have had their latches set as they start.
    bodies_seen: usize,
}

impl Arming {
    /// Answers a tick.
    pub fn answer(&mut self, world: &World, tick: &Tick) -> ContactLaw {
        let mut law = world.settings.contact_law(&world.bodies);
        self.update(world, tick, &mut law);
        law
    }

    /// Answers a tick by updating the latches in an earlier `law` for this same world.
    pub fn update(&mut self, world: &World, tick: &Tick, law: &mut ContactLaw) {
        self.add_new_bodies(world);
        self.released
            .retain(|_, rearm_tick| rearm_tick.is_none_or(|rearm| rearm > tick.index));
        for command in tick.commands() {
            match command {
                Command::Latch { body, latch, order } => {
                    // The body may have been deleted later in the same tick.
                    if let Ok(body) = world.find(body)
                        && let Ok(latch) = world.bodies[body].latch(latch)
                    {
                        self.carry_out(world, tick, LatchId { body, latch }, *order);
                    }
                }
                Command::World(WorldCommand::Restore) => {
                    *self = Self::default();
                    self.add_new_bodies(world);
                }
                Command::World(
                    WorldCommand::Spawn(_)
                    | WorldCommand::Delete { .. }
                    | WorldCommand::Set(_)
                    | WorldCommand::Place { .. },
                )
                | Command::Plant { .. }
                | Command::Facility(_)
                | Command::Coils { .. }
                | Command::Mobility { .. }
                | Command::Formation(_) => {}
            }
        }
        law.released.clear();
        law.released.extend(self.released.keys());
    }

    fn add_new_bodies(&mut self, world: &World) {
        if self.bodies_seen == world.bodies.len() {
            return;
        }
        for (body, new) in with_body_ids(&world.bodies).skip(self.bodies_seen) {
            for (latch, hardware) in new.mechanism.docking.latches.iter().enumerate() {
                if !hardware.starts_armed {
                    self.released.insert(LatchId { body, latch }, None);
                }
            }
        }
        self.bodies_seen = world.bodies.len();
    }

    fn carry_out(&mut self, world: &World, tick: &Tick, id: LatchId, order: LatchCommand) {
        let rearm_s = world.bodies[id.body].mechanism.docking.latches[id.latch].rearm_s;
        let rearm_tick = rearm_s.map(|seconds| tick.index + world.ticks_in(seconds).max(1));
        let is_disabled = self.released.get(&id) == Some(&None);
        match order {
            LatchCommand::Arm => self.released.remove(&id),
            LatchCommand::Release if !is_disabled => self.released.insert(id, rearm_tick),
            LatchCommand::Release | LatchCommand::Disable => self.released.insert(id, None),
        };
    }
}
