//! Replays a bag as blocks of frames, with the bodies of any other bags laid over it as ghosts.

use crate::frames::ViewFrame;
use crate::run_frames::{BlockError, FRAME_SPACING_NS, RunFrames, frames_per_block};
use crate::trails::Trails;
use crate::{scene, tracked};
use lodestone_input::InputError;
use lodestone_physics::Vec3;
use lodestone_record::poses::{BagTracks, Overlay, Track};
use lodestone_record::recorded::is_foreign;
use serde_json::{Value, json};

/// Where the frames of the first bag come from.
enum FrameSource {
    /// It is a run of Lodestone, whose frames are read from the file.
    Run(Box<RunFrames>),
    /// Another program recorded it. The variant holds the times of each block's frames.
    Foreign(Vec<Vec<f64>>),
}

/// Bags that have been read for the view.
pub struct Replay {
    source: FrameSource,
    /// The motion of each body that is not of the first run's world, in the order of the scene.
    tracks: Vec<Track>,
    pub(crate) scene_json: String,
}

impl Replay {
    /// Reads the bags, of which there is at least one. The replay lasts as long as the first.
    pub fn open(overlay: &Overlay) -> Result<Self, InputError> {
        let Some(first_bag) = overlay.bags.first() else {
            return Err(InputError::new("view", "there is no bag to replay"));
        };
        let is_run = !is_foreign(first_bag)?;
        let is_lone_run = is_run && overlay.bags.len() == 1 && overlay.bodies.is_empty();
        let mut all_tracks = Vec::new();
        if !is_lone_run {
            all_tracks = overlay.read_tracks()?;
        }
        // A run that comes first is drawn from its own world and ticks.
        let first_tracked = usize::from(is_run);
        for tracks in all_tracks.iter().skip(first_tracked) {
            tracks.check_has_bodies()?;
        }
        let names = overlay.names();
        let (source, mut scene) = if is_run {
            let (frames, scene) = RunFrames::open(first_bag)?;
            (FrameSource::Run(frames.into()), scene)
        } else {
            foreign_source(&names[0], &all_tracks)
        };

        let mut tracks = Vec::new();
        for (index, bag) in all_tracks.into_iter().enumerate().skip(first_tracked) {
            for body in bag.bodies {
                let ghost_of = (index > 0).then_some(names[index].as_str());
                tracked::add_to_scene(&mut scene, &body, ghost_of);
                tracks.push(body.track);
            }
        }
        Ok(Self {
            source,
            tracks,
            scene_json: scene.to_string(),
        })
    }

    /// Returns the frames of a block, or `None` if there is no block with that number.
    pub(crate) fn block(&mut self, number: usize) -> Result<Option<Vec<ViewFrame>>, BlockError> {
        let mut frames = match &mut self.source {
            FrameSource::Run(run) => run.block(number)?,
            FrameSource::Foreign(blocks) => blocks
                .get(number)
                .map(|times_s| times_s.iter().copied().map(ViewFrame::at).collect()),
        };
        for frame in frames.iter_mut().flatten() {
            for track in &self.tracks {
                frame.add_body(tracked::drawn_pose(track, frame.time_s));
            }
        }
        Ok(frames)
    }
}

/// Returns the frames' times and the empty scene for a first bag that another program recorded.
fn foreign_source(name: &str, all_tracks: &[BagTracks]) -> (FrameSource, Value) {
    let first = &all_tracks[0];
    let ends_s = first.bodies.iter().map(|body| body.track.end_s());
    let duration_s = ends_s.fold(0.0, f64::max);
    let body_count = all_tracks.iter().map(|tracks| tracks.bodies.len()).sum();
    let times_s = frame_times_s(all_tracks, duration_s);
    let blocks = times_s.chunks(frames_per_block(body_count));
    let blocks: Vec<Vec<f64>> = blocks.map(Vec::from).collect();

    let mut worlds = all_tracks.iter().flat_map(|tracks| &tracks.facts.world);
    let up = match worlds.next() {
        Some(world) => world.settings.environment.up,
        None if first.is_of_astrobee => -Vec3::z(),
        None => Vec3::z(),
    };
    let sources = first.bodies.iter();
    let sources = sources.map(|body| format!("{} is {}.", body.name, body.source));
    let block_starts_s = blocks.iter().map(|times_s| times_s[0]);
    let scene = json!({
        "name": name,
        "description": Vec::from_iter(sources).join(" "),
        "up": up,
        "has_ground": false,
        "bodies": [],
        "meshes": {},
        "zones": [],
        "trails": Trails::default(),
        "replay": scene::timeline(duration_s, block_starts_s, first.facts.was_cut_short),
    });
    (FrameSource::Foreign(blocks), scene)
}

/// Returns the times up to `duration_s` at which any bag has a pose, but no closer than frames are.
fn frame_times_s(all_tracks: &[BagTracks], duration_s: f64) -> Vec<f64> {
    // A nanosecond less, so that rounding drops no pose of a source at 100 Hz.
    let spacing_s = (FRAME_SPACING_NS - 1) as f64 / 1e9;
    let mut times_s = Vec::new();
    for body in all_tracks.iter().flat_map(|tracks| &tracks.bodies) {
        times_s.extend(body.track.samples().iter().map(|sample| sample.time_s));
    }
    times_s.retain(|time_s| (0.0..duration_s).contains(time_s));
    times_s.sort_by(f64::total_cmp);
    times_s.dedup_by(|later_s, kept_s| *later_s - *kept_s < spacing_s);
    times_s.push(duration_s);
    times_s
}
