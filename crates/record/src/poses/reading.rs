//! The second pass through a bag, which reads the chosen bodies' poses and puts them in the root
//! frame.

use super::bodies::BodyChoice;
use super::formats::{PoseFormat, RecordedPose};
use super::source::PoseSource;
use super::survey::{BagFacts, BagSurvey, PoseSeries};
use super::track::{Track, TrackSample};
use crate::recorded::bag_error;
use lodestone_input::{InputError, printable};
use lodestone_physics::Vec3;
use std::collections::{BTreeMap, BTreeSet};

/// The most poses that a command holds in memory, which take about 110 MB. More are thinned evenly.
pub const MAX_SAMPLES: usize = 1_000_000;
/// The most sources that a message lists.
const MAX_LISTED_SOURCES: usize = 8;

/// One body of a bag, with its motion.
pub struct BodyTrack {
    /// The body's name.
    pub name: String,
    /// Where in the bag its poses come from.
    pub source: PoseSource,
    /// The namespace that its other topics are likely to be in, with no slash at either end.
    pub namespace: String,
    /// The frame that the track is in, which is the root of the source's tree.
    pub frame: String,
    /// The body's motion.
    pub track: Track,
}

/// The bodies of a bag, with their motion.
#[derive(Default)]
pub struct BagTracks {
    /// What is known of the bag as a whole.
    pub facts: BagFacts,
    /// The bodies that were chosen.
    pub bodies: Vec<BodyTrack>,
    /// The sources that were not chosen, with the moving ones first.
    pub other_sources: Vec<PoseSource>,
    /// Whether the bag has the topics of an Astrobee, in whose world z points down.
    pub is_of_astrobee: bool,
}

/// Gathers the poses of one series.
struct SeriesReader {
    series: PoseSeries,
    /// One pose in this many is kept.
    stride: usize,
    seen_count: usize,
    samples: Vec<TrackSample>,
    /// The poses whose quaternion is no rotation. They are used only if there are no others.
    positions_only: Vec<TrackSample>,
    /// The number of poses that are not finite, or are in another frame.
    unusable_count: usize,
}

impl SeriesReader {
    fn new(series: &PoseSeries, max_samples: usize) -> Self {
        let max_samples = if series.is_static { 1 } else { max_samples };
        Self {
            series: series.clone(),
            stride: series.count.div_ceil(max_samples.max(1)),
            seen_count: 0,
            samples: Vec::new(),
            positions_only: Vec::new(),
            unusable_count: 0,
        }
    }

    fn add(&mut self, time_s: f64, pose: &RecordedPose) {
        if !pose.has_position() || pose.parent_frame != self.series.parent_frame {
            self.unusable_count += 1;
            return;
        }
        let is_due = self.seen_count.is_multiple_of(self.stride) && !self.series.is_static;
        self.seen_count += 1;
        // The last is always kept. Of a static transform, it is the one that holds.
        if !is_due && self.seen_count != self.series.count {
            return;
        }
        let state = pose.state;
        if pose.has_attitude {
            self.samples.push(TrackSample { time_s, state });
        } else {
            self.positions_only.push(TrackSample { time_s, state });
        }
    }

    /// Returns the track of the series in its parent frame, and warns of what was left out.
    fn finish(mut self, facts: &BagFacts) -> Result<Track, InputError> {
        let place = format!("{}: {}", facts.path.display(), self.series.source);
        if self.samples.is_empty() {
            tracing::warn!("{place}: none of its quaternions is a rotation, so it never turns");
            std::mem::swap(&mut self.samples, &mut self.positions_only);
        }
        let left_out = self.unusable_count + self.positions_only.len();
        if left_out > 0 {
            let frame = printable(&self.series.parent_frame);
            tracing::warn!(
                "{place}: {left_out} pose(s) are left out, because they are not finite, have a \
                 quaternion of zero, or are in another frame than '{frame}'"
            );
        }
        Track::new(self.samples).ok_or_else(|| InputError::new(place, "it has no poses"))
    }
}

impl BagSurvey {
    /// Reads the motion of the chosen bodies, or with no choices of the bag's default ones, in about
    /// `max_samples` poses at most.
    pub fn read_tracks(
        mut self,
        choices: &[BodyChoice],
        max_samples: usize,
    ) -> Result<BagTracks, InputError> {
        let mut chains = Vec::new();
        for (name, series) in self.bodies(choices)? {
            let chain: Vec<PoseSeries> = self.chain(series)?.into_iter().cloned().collect();
            chains.push((name, chain));
        }
        let needed: Vec<_> = chains.iter().flat_map(|(_, chain)| chain).collect();
        let tracks = self.read_series(&needed, max_samples)?;

        let mut bodies = Vec::new();
        for (name, chain) in chains {
            bodies.push(BodyTrack {
                name,
                source: chain[0].source.clone(),
                namespace: chain[0].namespace(),
                frame: printable(&chain[chain.len() - 1].parent_frame),
                track: compose(&chain, &tracks),
            });
        }
        let mut others: Vec<_> = self.series.values().collect();
        others.retain(|series| bodies.iter().all(|body| body.source != series.source));
        others.sort_by_key(|series| series.is_fixed());
        Ok(BagTracks {
            other_sources: others.iter().map(|series| series.source.clone()).collect(),
            is_of_astrobee: self.is_of_astrobee(),
            facts: self.facts,
            bodies,
        })
    }

    /// Reads each of these series, as a track in its own parent frame.
    fn read_series(
        &mut self,
        needed: &[&PoseSeries],
        max_samples: usize,
    ) -> Result<BTreeMap<PoseSource, Track>, InputError> {
        let changing_count = needed.iter().filter(|series| !series.is_static).count();
        let mut readers = BTreeMap::new();
        for series in needed {
            let reader = SeriesReader::new(series, max_samples / changing_count.max(1));
            readers.insert(series.source.clone(), reader);
        }
        let topics: BTreeSet<_> = needed.iter().map(|series| &series.source.topic).collect();
        self.reader.go_to(Default::default());
        while let Some(entry) = self.reader.next_entry().map_err(bag_error)? {
            let Some(format) = PoseFormat::of(entry.topic) else {
                continue;
            };
            let mut source = PoseSource::new(entry.topic, format, String::new());
            if !topics.contains(&source.topic) {
                continue;
            }
            // The survey has warned of messages that cannot be decoded.
            for mut pose in format.decode(entry.payload).unwrap_or_default() {
                source.item.clone_from(&pose.item);
                if let Some(reader) = readers.get_mut(&source) {
                    if !reader.series.stamp_advances {
                        pose.stamp = Default::default();
                    }
                    let time_s = self.facts.clock.elapsed_s(&pose.stamp, entry.time_ns);
                    reader.add(time_s, &pose);
                }
            }
        }
        let mut tracks = BTreeMap::new();
        for (source, reader) in readers {
            tracks.insert(source, reader.finish(&self.facts)?);
        }
        Ok(tracks)
    }
}

/// Returns the track of a chain's first series in the root frame. It has the times of the first
/// series that changes, at which the others are interpolated.
fn compose(chain: &[PoseSeries], tracks: &BTreeMap<PoseSource, Track>) -> Track {
    let timing = chain.iter().find(|series| !series.is_fixed());
    let timing = timing.or_else(|| chain.iter().find(|series| !series.is_static));
    let mut composed = tracks[&timing.unwrap_or(&chain[0]).source].clone();
    // A recorded velocity is relative to the parent frame, so it holds only if that is at rest.
    let is_parent_fixed = chain[1..].iter().all(PoseSeries::is_fixed);
    let own_track = &tracks[&chain[0].source];
    let transforms: Vec<_> = chain[1..]
        .iter()
        .map(|link| &tracks[&link.source])
        .collect();
    composed.set_states(|time_s| {
        let mut state = own_track.state_at(time_s);
        for transform in &transforms {
            let parent_from_child = transform.state_at(time_s).pose;
            state.pose = parent_from_child * state.pose;
            state.velocity = parent_from_child.rotation * state.velocity;
            state.omega = parent_from_child.rotation * state.omega;
        }
        if !is_parent_fixed {
            state.velocity = Vec3::repeat(f64::NAN);
            state.omega = Vec3::repeat(f64::NAN);
        }
        state
    });
    composed.estimate_missing_velocities();
    composed
}

impl BagTracks {
    /// Returns whether another program than Lodestone recorded the bag.
    pub fn is_foreign(&self) -> bool {
        self.facts.world.is_none() && !self.facts.files.is_empty()
    }

    /// Returns the choices that give these bodies, under their present names.
    pub fn choices(&self) -> Vec<BodyChoice> {
        let choice = |body: &BodyTrack| BodyChoice {
            name: body.name.clone(),
            source: format!("{}:{}", body.source.topic, body.source.item),
        };
        self.bodies.iter().map(choice).collect()
    }

    /// Tells the user which source each body was taken from.
    pub fn log_sources(&self) {
        let path = self.facts.path.display();
        for body in &self.bodies {
            let BodyTrack {
                name,
                source,
                frame,
                ..
            } = body;
            let count = body.track.samples().len();
            tracing::info!("{path}: {name} is {source}, with {count} poses in the frame '{frame}'");
        }
    }

    /// Returns the first of the sources that were not chosen, as a list for a sentence.
    pub fn other_sources_text(&self) -> String {
        let listed = self.other_sources.iter().take(MAX_LISTED_SOURCES);
        let mut names: Vec<String> = listed.map(ToString::to_string).collect();
        if self.other_sources.len() > names.len() {
            names.push(format!(
                "and {} more",
                self.other_sources.len() - names.len()
            ));
        }
        names.join(", ")
    }

    /// Refuses a bag in which no body was found.
    pub fn check_has_bodies(&self) -> Result<(), InputError> {
        if !self.bodies.is_empty() {
            return Ok(());
        }
        let cause = match self.other_sources_text().as_str() {
            _ if self.facts.files.is_empty() => "this run was not recorded".into(),
            "" => "this bag has no poses: no tf, odometry, pose, transform, EkfState or \
                   ModelStates; `lodestone info` lists what it has"
                .into(),
            sources => format!(
                "none of this bag's poses seems to be a body's; choose with --body NAME=SOURCE \
                 from {sources}"
            ),
        };
        Err(InputError::new(self.facts.path.display(), cause))
    }
}
