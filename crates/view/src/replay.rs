//! A bag as blocks of frames, each read from the file when the page asks for it.

use crate::frames::{Frame, Framer};
use crate::scene;
use crate::trails::Trails;
use lodestone_bag::{BagReader, Bookmark};
use lodestone_input::InputError;
use lodestone_model::World;
use lodestone_record::recorded;
use lodestone_record::recorded::bag_error;
use lodestone_topics::{CLOCK_TOPIC, TF_TOPIC};
use serde_json::json;
use std::path::Path;

/// Finer than a screen shows at full speed.
const FRAME_SPACING_NS: u64 = 10_000_000;
const BLOCK_FRAMES: usize = 128;
const BLOCK_POSES: usize = 20_000;

struct Block {
    /// Of the tick before its first.
    bookmark: Bookmark,
    start_ns: u64,
}

pub struct Replay {
    reader: BagReader,
    /// At the end, when it has every body.
    world: World,
    blocks: Vec<Block>,
    /// Of the first tick and the last.
    span_ns: (u64, u64),
    pub(crate) scene_json: String,
}

impl Replay {
    /// Reads the whole bag once.
    pub fn open(bag: &Path) -> Result<Self, InputError> {
        let mut reader = BagReader::open(bag).map_err(bag_error)?;
        let (mut latest, mut zones, mut trails) =
            (None::<(World, Framer)>, Vec::new(), Trails::default());
        let (mut blocks, mut block_ns, mut bookmark, mut span_ns) =
            (Vec::<Block>::new(), 0, Bookmark::default(), None);
        while let Some(entry) = reader.next_entry().map_err(bag_error)? {
            let start_ns = span_ns.map_or(entry.time_ns, |(start_ns, _)| start_ns);
            let time_s = entry.time_ns.saturating_sub(start_ns) as f64 / 1e9;
            if let Some(mut world) = recorded::world(bag, &entry)? {
                // A deleted body is still drawn in the frames that have it.
                let earlier = latest.iter().flat_map(|old| &old.0.bodies);
                world
                    .bodies
                    .iter_mut()
                    .zip(earlier)
                    .filter(|(body, _)| body.is_deleted)
                    .for_each(|(body, old)| body.clone_from(old));
                if latest.as_ref().is_none_or(|old| {
                    old.0.settings.environment.zones != world.settings.environment.zones
                }) {
                    zones.push(scene::zones(&world, time_s));
                }
                let poses: usize = world.bodies.iter().map(|body| body.frames.len()).sum();
                let frames = (BLOCK_POSES / poses.max(1)).clamp(1, BLOCK_FRAMES) as u64;
                block_ns = world.tick_ns.max(FRAME_SPACING_NS).saturating_mul(frames);
                let framer = Framer::new(&world);
                latest = Some((world, framer));
            }
            let Some((_, framer)) = &mut latest else {
                continue;
            };
            if entry.topic.name == TF_TOPIC && trails.wants(time_s) {
                framer.take(TF_TOPIC, entry.payload);
                let frame = framer
                    .frame()
                    .map_err(|cause| recorded::blame(bag, &entry, cause))?;
                frame
                    .into_iter()
                    .for_each(|frame| trails.add(&frame.at(time_s)));
            } else if entry.topic.name == CLOCK_TOPIC {
                if blocks
                    .last()
                    .is_none_or(|last| entry.time_ns.saturating_sub(last.start_ns) >= block_ns)
                {
                    blocks.push(Block {
                        bookmark,
                        start_ns: entry.time_ns,
                    });
                }
                (bookmark, span_ns) = (
                    entry.bookmark,
                    Some((start_ns, entry.time_ns.max(start_ns))),
                );
            }
        }
        reader.warn_if_cut_short();
        let (world, _) = latest.ok_or_else(|| recorded::not_ours(bag))?;
        let has_poses = reader.topics().iter().any(|topic| topic.name == TF_TOPIC);
        let lacking = || {
            InputError::new(
                bag.display(),
                format!("the view needs {TF_TOPIC} and {CLOCK_TOPIC}, as Lodestone records them"),
            )
        };
        let span_ns = span_ns.filter(|_| has_poses).ok_or_else(lacking)?;

        let seconds = |time_ns: u64| (time_ns - span_ns.0) as f64 / 1e9;
        let mut scene = scene::scene(&world, &zones, &trails);
        scene["replay"] = json!({
            "duration_s": seconds(span_ns.1),
            "block_starts_s": Vec::from_iter(blocks.iter().map(|block| seconds(block.start_ns))),
            "was_cut_short": reader.was_cut_short(),
        });
        Ok(Self {
            reader,
            world,
            blocks,
            span_ns,
            scene_json: scene.to_string(),
        })
    }

    /// `None` if there is no such block.
    pub(crate) fn block(&mut self, number: usize) -> Result<Option<Vec<Frame>>, String> {
        let Some(block) = self.blocks.get(number) else {
            return Ok(None);
        };
        let next_block_ns = self
            .blocks
            .get(number + 1)
            .map_or(u64::MAX, |next| next.start_ns);
        let (mut framer, mut frames, mut due_ns) =
            (Framer::new(&self.world), Vec::new(), block.start_ns);
        self.reader.go_to(block.bookmark);
        while let Some(entry) = self
            .reader
            .next_entry()
            .map_err(|error| error.to_string())?
        {
            if entry.topic.name != CLOCK_TOPIC {
                framer.take(&entry.topic.name, entry.payload);
            } else if entry.time_ns < block.start_ns {
                framer.forget_contacts();
            } else if entry.time_ns >= next_block_ns || entry.time_ns > self.span_ns.1 {
                break;
            } else if entry.time_ns >= due_ns || entry.time_ns == self.span_ns.1 {
                due_ns = entry.time_ns.saturating_add(FRAME_SPACING_NS);
                let time_s = (entry.time_ns - self.span_ns.0) as f64 / 1e9;
                frames.extend(framer.frame()?.map(|frame| frame.at(time_s)));
            }
        }
        Ok(Some(frames))
    }
}
