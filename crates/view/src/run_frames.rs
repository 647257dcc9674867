//! Indexes the bag of a Lodestone run, so that each block of its frames can be read when it is wanted.

use crate::frames::{FrameBuilder, UndecodableMessage, ViewFrame};
use crate::scene;
use crate::trails::Trails;
use lodestone_bag::{BagEntry, BagError, BagReader, Bookmark};
use lodestone_input::InputError;
use lodestone_model::World;
use lodestone_record::recorded;
use lodestone_record::recorded::bag_error;
use lodestone_topics::{CLOCK_TOPIC, TF_TOPIC};
use serde_json::Value;
use std::path::Path;

/// The least time between two frames, which is finer than a screen shows at full speed.
pub const FRAME_SPACING_NS: u64 = 10_000_000;
const MAX_BLOCK_FRAMES: usize = 128;
const MAX_BLOCK_POSES: usize = 20_000;

/// Returns how many frames make a block, if each frame has this many poses.
pub fn frames_per_block(pose_count: usize) -> usize {
    (MAX_BLOCK_POSES / pose_count.max(1)).clamp(1, MAX_BLOCK_FRAMES)
}

struct FrameBlock {
    /// The place in the bag of the tick before the block's first.
    bookmark: Bookmark,
    start_ns: u64,
}

/// The reason why a block of frames cannot be read.
#[derive(Debug, thiserror::Error)]
pub(crate) enum BlockError {
    #[error(transparent)]
    Bag(#[from] BagError),
    #[error(transparent)]
    Message(#[from] UndecodableMessage),
}

/// The bag of a run, indexed for the view.
pub struct RunFrames {
    reader: BagReader,
    /// The world at the end of the run, when it has every body.
    world: World,
    blocks: Vec<FrameBlock>,
    last_tick_ns: u64,
}

/// What one pass through a bag gathers.
#[derive(Default)]
struct ReplayIndex {
    world: Option<World>,
    builder: Option<FrameBuilder>,
    zones: Vec<Value>,
    trails: Trails,
    blocks: Vec<FrameBlock>,
    block_length_ns: u64,
    last_tick: Bookmark,
    last_tick_ns: u64,
}

impl ReplayIndex {
    fn add(&mut self, bag: &Path, entry: &BagEntry) -> Result<(), InputError> {
        let start_ns = self
            .blocks
            .first()
            .map_or(entry.time_ns, |first| first.start_ns);
        let time_s = entry.time_ns.saturating_sub(start_ns) as f64 / 1e9;
        if let Some(world) = recorded::world(bag, entry)? {
            self.set_world(world, time_s);
        }
        let Some(builder) = &mut self.builder else {
            return Ok(());
        };
        if entry.topic.name == TF_TOPIC && self.trails.is_due(time_s) {
            builder.receive(TF_TOPIC, entry.payload);
            let refuse = |cause| recorded::message_error(bag, entry, cause);
            if let Some(mut frame) = builder.build().map_err(refuse)? {
                frame.time_s = time_s;
                self.trails.add(&frame);
            }
        } else if entry.topic.name == CLOCK_TOPIC {
            let is_full = |block: &FrameBlock| {
                entry.time_ns.saturating_sub(block.start_ns) >= self.block_length_ns
            };
            if self.blocks.last().is_none_or(is_full) {
                self.blocks.push(FrameBlock {
                    bookmark: self.last_tick,
                    start_ns: entry.time_ns,
                });
            }
            self.last_tick = entry.bookmark;
            self.last_tick_ns = entry.time_ns.max(start_ns);
        }
        Ok(())
    }

    fn set_world(&mut self, mut world: World, time_s: f64) {
        let mut has_new_zones = true;
        if let Some(previous) = &self.world {
            // A deleted body is still drawn in the frames that have it.
            for (body, previous_body) in world.bodies.iter_mut().zip(&previous.bodies) {
                if body.is_deleted {
                    body.clone_from(previous_body);
                }
            }
            has_new_zones = previous.settings.environment.zones != world.settings.environment.zones;
        }
        if has_new_zones {
            self.zones.push(scene::zones(&world, time_s));
        }
        let poses: usize = world.bodies.iter().map(|body| body.frames.len()).sum();
        let frames = frames_per_block(poses) as u64;
        self.block_length_ns = world.tick_ns.max(FRAME_SPACING_NS).saturating_mul(frames);
        self.builder = Some(FrameBuilder::new(&world));
        self.world = Some(world);
    }
}

impl RunFrames {
    /// Opens a bag, and reads all of it once to index its frames and to trace the bodies' trails.
    /// Returns it with its scene.
    pub fn open(bag: &Path) -> Result<(Self, Value), InputError> {
        let mut reader = BagReader::open(bag).map_err(bag_error)?;
        let mut index = ReplayIndex::default();
        while let Some(entry) = reader.next_entry().map_err(bag_error)? {
            index.add(bag, &entry)?;
        }
        reader.warn_if_cut_short();
        let world = index.world.ok_or_else(|| recorded::no_world_error(bag))?;
        let blocks = index.blocks;
        if blocks.is_empty() || !reader.topics().iter().any(|topic| topic.name == TF_TOPIC) {
            let cause =
                format!("the view needs {TF_TOPIC} and {CLOCK_TOPIC}, as Lodestone records them");
            return Err(InputError::new(bag.display(), cause));
        }

        let elapsed_s = |time_ns: u64| (time_ns - blocks[0].start_ns) as f64 / 1e9;
        let mut scene = scene::scene(&world, &index.zones, &index.trails);
        let block_starts_s = blocks.iter().map(|block| elapsed_s(block.start_ns));
        let duration_s = elapsed_s(index.last_tick_ns);
        scene["replay"] = scene::timeline(duration_s, block_starts_s, reader.was_cut_short());
        let frames = Self {
            reader,
            world,
            blocks,
            last_tick_ns: index.last_tick_ns,
        };
        Ok((frames, scene))
    }

    /// Reads the frames of a block, or returns `None` if there is no block with that number.
    pub fn block(&mut self, number: usize) -> Result<Option<Vec<ViewFrame>>, BlockError> {
        let Some(block) = self.blocks.get(number) else {
            return Ok(None);
        };
        let next_block = self.blocks.get(number + 1);
        let next_block_ns = next_block.map_or(u64::MAX, |next| next.start_ns);
        let mut builder = FrameBuilder::new(&self.world);
        let mut frames = Vec::new();
        let mut due_ns = block.start_ns;
        self.reader.go_to(block.bookmark);
        // The clock is the last message of each tick.
        while let Some(entry) = self.reader.next_entry()? {
            if entry.topic.name != CLOCK_TOPIC {
                builder.receive(&entry.topic.name, entry.payload);
            } else if entry.time_ns < block.start_ns {
                builder.forget_contacts();
            } else if entry.time_ns >= next_block_ns || entry.time_ns > self.last_tick_ns {
                break;
            } else if entry.time_ns >= due_ns || entry.time_ns == self.last_tick_ns {
                due_ns = entry.time_ns.saturating_add(FRAME_SPACING_NS);
                if let Some(mut frame) = builder.build()? {
                    frame.time_s = (entry.time_ns - self.blocks[0].start_ns) as f64 / 1e9;
                    frames.push(frame);
                }
            }
        }
        Ok(Some(frames))
    }
}
